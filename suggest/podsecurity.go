package suggest

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// podSecurityFields gives, for each check's name, the container field that satisfies it.
var podSecurityFields = map[string]Field{
	"allowPrivilegeEscalation != false": {Path: "securityContext.allowPrivilegeEscalation", Value: "false"},
	"privileged":                        {Path: "securityContext.privileged", Value: "false"},
	"runAsNonRoot != true":              {Path: "securityContext.runAsNonRoot", Value: "true"},
	"runAsUser=0":                       {Path: "securityContext.runAsUser", Value: "65532"},
	"seccompProfile":                    {Path: "securityContext.seccompProfile", Value: `{"type": "RuntimeDefault"}`},
	"non-default capabilities":          {Path: "securityContext.capabilities.add", Value: "null"},
	"procMount":                         {Path: "securityContext.procMount", Value: "null"},
	"seLinuxOptions":                    {Path: "securityContext.seLinuxOptions", Value: "null"},
	"forbidden AppArmor profile":        {Path: "securityContext.appArmorProfile", Value: "null"},
	"forbidden AppArmor profiles":       {Path: "securityContext.appArmorProfile", Value: "null"},
	"forbidden sysctls":                 {Path: "securityContext.sysctls", Value: "null"},
	"hostProcess":                       {Path: "securityContext.windowsOptions.hostProcess", Value: "false"},
}

var podSecurityRemovals = map[string]string{
	"hostPath volumes":        "Replace the hostPath volumes with emptyDir, a ConfigMap or a PersistentVolumeClaim",
	"restricted volume types": "Replace these volumes with a PersistentVolumeClaim or an ephemeral type",
	"hostPort":                "Remove hostPort, and use a Service",
}

func advisePodSecurity(_ *planner, x *problem) []proposal {
	proposals := change(CauseNotRBAC, fmt.Sprintf("PodSecurity level %s refused %s. No role overrides it: change the pod's spec.", x.Policy, x.refused()))
	c := &proposals[0]
	for _, check := range regexp.MustCompile(`(?:^|, )([^(),]+?) \(([^()]*)\)`).FindAllStringSubmatch(x.Reason, -1) {
		name, detail := check[1], check[2]
		fields := fieldsForCheck(name, detail)
		if c.fields = appendNew(c.fields, fields...); len(fields) == 0 {
			c.steps = append(c.steps, cmp.Or(podSecurityRemovals[name], "Mend "+name)+" ("+detail+").")
		}
	}
	c.steps = append(describeFields(c.fields), c.steps...)
	if len(c.steps) == 0 {
		c.steps = []string{"It said: " + x.Reason}
	}
	if strings.Contains(x.Reason, "runAs") {
		c.steps = append(c.steps, "The image must be able to run as a non-root user. If it names none by number, set runAsUser too.")
	}
	c.steps = append(c.steps, "If the pod truly needs these privileges, run it in a namespace whose pod-security.kubernetes.io/enforce label allows them.")
	return proposals
}

func fieldsForCheck(name, detail string) []Field {
	var fields []Field
	if name == "host namespaces" {
		for setting := range strings.SplitSeq(detail, ", ") {
			fields = append(fields, Field{Path: strings.TrimSuffix(setting, "=true"), Value: "false"})
		}
		return fields
	}
	for clause := range strings.SplitSeq(detail, "; ") {
		field, known := podSecurityFields[name]
		if name == "unrestricted capabilities" {
			if field, known = podSecurityFields["non-default capabilities"], true; strings.Contains(clause, "capabilities.drop") {
				field = Field{Path: "securityContext.capabilities.drop", Value: `["ALL"]`}
			}
		}
		if !known {
			continue
		}
		who := regexp.MustCompile(`containers? ("[^"]+"(?:, "[^"]+")*)`).FindStringSubmatch(clause)
		// "pod or container" is satisfied in the container; "pod and container" means that both are set wrongly.
		// A wrong value in one container hides that the others have none, which the pod's own field covers.
		hidesOthers := among(name, "seccompProfile", "runAsNonRoot != true") && strings.Contains(clause, "must not")
		if who == nil && !strings.HasPrefix(clause, "type") || strings.HasPrefix(clause, "pod and") || hidesOthers {
			fields = append(fields, field)
		}
		if who != nil {
			for container := range strings.SplitSeq(who[1], ", ") {
				field.Container = strings.Trim(container, `"`)
				fields = append(fields, field)
			}
		}
	}
	return fields
}

// describeFields gives one step for the pod and one for each container.
func describeFields(fields []Field) []string {
	var containers, steps []string
	settings := map[string][]string{}
	for _, f := range fields {
		containers = appendNew(containers, f.Container)
		setting := f.Path + ": " + f.Value
		if f.Value == "null" {
			setting = "no " + f.Path
		}
		settings[f.Container] = append(settings[f.Container], setting)
	}
	for _, container := range containers {
		target := "the pod's spec"
		if container != "" {
			target = "container " + container
		}
		steps = append(steps, "In "+target+", set "+strings.Join(settings[container], ", ")+".")
	}
	return steps
}
