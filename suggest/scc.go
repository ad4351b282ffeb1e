package suggest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// privilege is something that a pod asks for and the restricted SCC refuses.
type privilege uint8

const (
	fixedUser privilege = 1 << iota
	rootUser
	hostNetwork
	hostProcesses
	hostPaths
	anything
)

// sccFault is a kind of field that an SCC can refuse.
type sccFault struct {
	phrases   []string
	privilege privilege
	mend      string
}

var sccFaults = []sccFault{
	{[]string{"runAsUser: Invalid value: 0:"}, rootUser, "Remove runAsUser: 0, and let the image run as the user that OpenShift assigns."},
	{[]string{"runAsUser: Invalid"}, fixedUser, "Remove runAsUser, so that OpenShift assigns one from the namespace's range."},
	{[]string{"fsGroup: Invalid", "supplementalGroups: Invalid"}, fixedUser, "Remove fsGroup and supplementalGroups, so that OpenShift assigns them."},
	{[]string{"hostNetwork: Invalid", "hostPort: Invalid"}, hostNetwork, "Remove hostNetwork and hostPort, and use a Service."},
	{[]string{"hostPID: Invalid", "hostIPC: Invalid"}, hostProcesses, "Remove hostPID and hostIPC."},
	{[]string{"hostPath volumes are not allowed"}, hostPaths, "Replace the hostPath volumes with emptyDir or a PersistentVolumeClaim."},
	{[]string{"privileged: Invalid"}, anything, "Remove privileged: true."},
	{[]string{"capabilities.add: Invalid"}, anything, "Remove the added capabilities."},
	{[]string{"seLinuxOptions"}, anything, "Remove seLinuxOptions."},
	{[]string{"allowPrivilegeEscalation: Invalid"}, rootUser, "Set allowPrivilegeEscalation: false."},
}

// sccs are OpenShift's own, the least permissive first.
var sccs = []struct {
	name   string
	allows privilege
}{
	{"nonroot-v2", fixedUser},
	{"anyuid", fixedUser | rootUser},
	{"hostnetwork-v2", hostNetwork},
	{"hostmount-anyuid", fixedUser | rootUser | hostPaths},
	{"hostaccess", hostNetwork | hostProcesses | hostPaths},
	{"privileged", ^privilege(0)},
}

func adviseSCC(p *planner, x *problem) []proposal {
	proposals := change(CauseNotRBAC, "No SecurityContextConstraints that its service account may use admit "+x.refused()+". Most pods fit once these fields are gone.")
	c := &proposals[0]
	var wanted privilege
	for _, fault := range sccFaults {
		if slices.ContainsFunc(fault.phrases, func(phrase string) bool { return strings.Contains(x.Reason, phrase) }) {
			wanted |= fault.privilege
			c.steps = append(c.steps, fault.mend)
		}
	}
	var fields []string
	for _, m := range regexp.MustCompile(`([\w.\[\]]*\w\]?): Invalid value`).FindAllStringSubmatch(x.Reason, -1) {
		fields = appendNew(fields, strings.TrimLeft(m[1], ".["))
	}
	if len(fields) > 0 {
		c.steps = slices.Insert(c.steps, 0, "At fault: "+listed(fields, ", ")+".")
	}
	if wanted == 0 {
		c.steps = append(c.steps, "It said: "+x.Reason)
		return proposals
	}
	return append(proposals, p.useSCC(x, wanted))
}

func (p *planner) useSCC(x *problem, wanted privilege) proposal {
	var name string
	for _, scc := range slices.Backward(sccs) {
		if wanted&^scc.allows == 0 {
			name = scc.name
		}
	}
	if !strings.Contains(x.Reason, "-v2") {
		name = strings.TrimSuffix(name, "-v2") // These came with OpenShift 4.11, whose messages always list one.
	}
	c := proposal{variant: VariantGrant, cause: CauseNotRBAC, remedy: RemedyRole,
		summary: "Or, if the pod needs them, let its service account use " + name + ", the least SCC that fits."}
	// Any user in the record is the controller that made the pod, not the pod's account.
	account := identify(userNamed(x.facts.Subject, p.users))
	if account.account == "" || account.user != x.User {
		c.needs, c.steps = []string{needSubject}, []string{"Pass the pod's service account as --subject NAMESPACE:ACCOUNT for the Role."}
		return c
	}
	c.grants = []Grant{{Request: Request{
		User: account.user, Verb: "use", Group: "security.openshift.io", Resource: "securitycontextconstraints",
		Name: name, Namespace: cmp.Or(x.Namespace, account.namespace),
	}}}
	return c
}
