package parser

// The API server's verbose log:
//
//	RBAC DENY: user "u" groups ["g"] cannot "get" resource "deployments.apps/scale" named "d" in namespace "n"
//	RBAC: no rules authorize user "u" with groups ["g"] to "get" nonResourceURL "/metrics" cluster-wide
var rbacDenyFamily = phrased(KindRBAC, readRBACDeny, "RBAC DENY: user", "RBAC: no rules authorize user")

func readRBACDeny(r *reading) bool {
	r.literal("RBAC DENY: user", "RBAC: no rules authorize user")
	if !r.quoted(&r.User) {
		return false
	}
	if r.literal("groups", "with groups") {
		r.list()
	}
	if !r.literal("cannot", "to") || !r.quoted(&r.Verb) {
		return false
	}
	var resource string
	switch {
	case r.literal("nonResourceURL") && r.quoted(&r.Path):
	case r.literal("resource") && r.quoted(&resource):
		r.setDottedResource(resource)
		if r.literal("named") && !r.quoted(&r.Name) {
			r.lack(PartRequest)
		}
	default:
		return false
	}
	if !r.literal("cluster-wide") && !r.scope() && r.Path == "" {
		r.lack(PartScope)
	}
	r.sealed = r.pos
	return true
}
