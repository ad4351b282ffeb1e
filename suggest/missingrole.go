package suggest

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

var roleNotFound = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(cluster)?role\.rbac\.authorization\.k8s\.io "?([^" ]+)"? not found`)
})

func mentionsRole(reason, name string) bool { return strings.Contains(reason, `"`+name+`" not found`) }

func missingRole(p *planner, x *problem) []proposal {
	r, c := x.denied[0], proposal{cause: CauseMissingRole}
	var roles []string
	for _, h := range p.all.reaching(r) {
		confirmed := mentionsRole(x.Reason, h.binding.RoleRef.Name)
		if h.role != nil || p.evidence.UnreadRoles && !confirmed {
			continue
		}
		roles = append(roles, h.roleName())
		c.steps = append(c.steps, fmt.Sprintf("%s has roleRef: {kind: %s, name: %s}. Create that role, or delete the binding and point a new one at the right role.", h, h.binding.RoleRef.Kind, h.binding.RoleRef.Name))
		if !confirmed {
			c.assumptions = append(c.assumptions, p.assumeAbsent(h.roleName()+" is not defined anywhere else")...)
		}
	}
	if len(roles) == 0 && !p.evidence.Complete && strings.Contains(x.Reason, "not found") {
		for _, m := range roleNotFound().FindAllStringSubmatch(x.Reason, -1) {
			kind := KindRole
			if m[1] != "" {
				kind = KindClusterRole
			}
			roles = appendNew(roles, objectName(kind, "", m[2]))
		}
		c.steps = []string{"If that role was meant to allow this, create it instead. To find the binding: kubectl get rolebindings,clusterrolebindings -A -o wide"}
	}
	if len(roles) == 0 {
		return nil
	}
	c.summary = fmt.Sprintf("%s is bound to a role that does not exist (%s), and no other gives it these permissions %s.", x.id, listed(roles, ", "), where(r.Namespace))
	return p.grant(x, c)
}
