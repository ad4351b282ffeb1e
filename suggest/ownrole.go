package suggest

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
)

// ownRole finds a role in the manifests that reaches this subject alone, in this scope alone.
func (p *planner) ownRole(id identity, namespace string) Source {
	for _, h := range p.manifests.reaching(Request{User: id.user, Namespace: namespace}) {
		if h.role != nil && h.role.Origin == OriginManifests && !h.role.isManaged() && h.namespace == namespace &&
			!p.isShared(h, id) {
			return h.role.Source
		}
	}
	return Source{}
}

func (p *planner) isShared(own holding, id identity) bool {
	role := own.role
	for label := range role.Labels {
		if strings.Contains(label, "aggregate-to") {
			return true
		}
	}
	if role.Kind == KindClusterRole && slices.ContainsFunc(p.all.clusterRoles, func(other *Role) bool { return other.selects(role) }) {
		return true
	}
	for _, policy := range []*policy{p.manifests, p.cluster} {
		for _, b := range policy.byRole[role.Name] {
			h := policy.resolve(b, id)
			sameRole := b.RoleRef.Kind == string(role.Kind) && (role.Kind == KindClusterRole || h.namespace == own.namespace)
			if sameRole && (h.namespace != own.namespace || slices.ContainsFunc(b.Subjects, func(s rbacv1.Subject) bool { return !h.names(s, id) })) {
				return true
			}
		}
	}
	return false
}
