package suggest

import (
	"cmp"
	"strings"

	"github.com/rbactriage/rbactriage/parser"
)

const removed = "null"

// podSecurityFields gives the field that satisfies a check, by the check's name or, where it has several, the setting's.
var podSecurityFields = map[string]Field{
	"allowPrivilegeEscalation != false": {Path: "securityContext.allowPrivilegeEscalation", Value: "false"},
	"privileged":                        {Path: "securityContext.privileged", Value: "false"},
	"runAsNonRoot != true":              {Path: "securityContext.runAsNonRoot", Value: "true"},
	"runAsUser=0":                       {Path: "securityContext.runAsUser", Value: "65532"},
	"seccompProfile":                    {Path: "securityContext.seccompProfile", Value: `{"type": "RuntimeDefault"}`},
	"non-default capabilities":          {Path: "securityContext.capabilities.add", Value: removed},
	"procMount":                         {Path: "securityContext.procMount", Value: removed},
	"seLinuxOptions":                    {Path: "securityContext.seLinuxOptions", Value: removed},
	"forbidden AppArmor profile":        {Path: "securityContext.appArmorProfile", Value: removed},
	"forbidden AppArmor profiles":       {Path: "securityContext.appArmorProfile", Value: removed},
	"forbidden sysctls":                 {Path: "securityContext.sysctls", Value: removed},
	"hostProcess":                       {Path: "securityContext.windowsOptions.hostProcess", Value: "false"},

	"capabilities.add":  {Path: "securityContext.capabilities.add", Value: removed},
	"capabilities.drop": {Path: "securityContext.capabilities.drop", Value: `["ALL"]`},
	"hostNetwork":       {Path: "hostNetwork", Value: "false"},
	"hostPID":           {Path: "hostPID", Value: "false"},
	"hostIPC":           {Path: "hostIPC", Value: "false"},
}

// podSecurityRemovals are for the checks that no one field satisfies.
var podSecurityRemovals = map[string]string{
	"hostPath volumes":        "Replace the hostPath volumes with emptyDir, a ConfigMap or a PersistentVolumeClaim",
	"restricted volume types": "Replace these volumes with a PersistentVolumeClaim or an ephemeral type",
	"hostPort":                "Remove hostPort, and use a Service",
}

func advisePodSecurity(_ *planner, r *refusal) advice {
	var fields []Field
	var removals []step
	for _, violation := range r.detail.Violations {
		mending := fieldsFor(violation)
		fields = appendNew(fields, mending...)
		if len(mending) == 0 {
			removals = append(removals, tell("%s (%s).", cmp.Or(podSecurityRemovals[violation.Check], "Mend "+violation.Check), violation.Words))
		}
	}
	steps := append(fieldSteps(fields), removals...)
	if len(steps) == 0 {
		steps = []step{r.quote()}
	}
	if r.detail.AboutRoot {
		steps = append(steps, tell("The image must be able to run as a non-root user. If it names none by number, set runAsUser too."))
	}
	steps = append(steps, tell("If the pod truly needs these privileges, run it in a namespace whose pod-security.kubernetes.io/enforce label allows them."))
	changeSpec := notRBAC(particular("PodSecurity level %s refused %s. No role overrides it: change the pod's spec.", r.Policy, r.refused()), steps...)
	changeSpec[0].fields = fields
	return changeSpec
}

func fieldsFor(violation parser.Violation) []Field {
	var fields []Field
	for _, offence := range violation.Offences {
		field, known := podSecurityFields[cmp.Or(offence.Setting, violation.Check)]
		if !known {
			continue
		}
		// A wrong value in one container hides that the others have none, which the pod's own field covers.
		hidesOthers := offence.WrongValue && among(violation.Check, "seccompProfile", "runAsNonRoot != true")
		if offence.InPod || hidesOthers {
			fields = append(fields, field)
		}
		for _, container := range offence.Containers {
			field.Container = container
			fields = append(fields, field)
		}
	}
	return fields
}

// fieldSteps gives one step for the pod and one for each container.
func fieldSteps(fields []Field) []step {
	var containers []string
	byContainer := map[string]settings{}
	for _, f := range fields {
		containers = appendNew(containers, f.Container)
		byContainer[f.Container] = append(byContainer[f.Container], f)
	}
	var steps []step
	for _, container := range containers {
		if container == "" {
			steps = append(steps, tell("In the pod's spec, set %s.", byContainer[container]))
		} else {
			steps = append(steps, tell("In container %s, set %s.", container, byContainer[container]))
		}
	}
	return steps
}

type settings []Field

func (all settings) String() string {
	parts := make([]string, len(all))
	for i, f := range all {
		parts[i] = f.Path + ": " + f.Value
		if f.Value == removed {
			parts[i] = "no " + f.Path
		}
	}
	return strings.Join(parts, ", ")
}
