package parser

// The API server's verbose log:
//
//	RBAC DENY: user "u" groups ["g"] cannot "get" resource "deployments.apps/scale" named "d" in namespace "n"
//	RBAC: no rules authorize user "u" with groups ["g"] to "get" nonResourceURL "/metrics" cluster-wide
var rbacDenyFamily = phrased(KindRBAC, readRBACDeny, "RBAC DENY: user", "RBAC: no rules authorize user")

func readRBACDeny(r *reading) bool {
	r.Literal("RBAC DENY: user", "RBAC: no rules authorize user")
	if !r.Quoted(&r.User) {
		return false
	}
	if r.Literal("groups", "with groups") {
		r.List()
	}
	if !r.Literal("cannot", "to") || !r.Quoted(&r.Verb) {
		return false
	}
	var resource string
	switch {
	case r.Literal("nonResourceURL") && r.Quoted(&r.Path):
	case r.Literal("resource") && r.Quoted(&resource):
		r.setDottedResource(resource)
		if r.Literal("named") && !r.Quoted(&r.Name) {
			r.lack(PartRequest)
		}
	default:
		return false
	}
	if !r.Literal("cluster-wide") && !r.scope() && r.Path == "" {
		r.lack(PartScope)
	}
	r.sealed = r.Pos
	return true
}
