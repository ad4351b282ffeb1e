package parser

import "strings"

// The OwnerReferencesPermissionEnforcement plugin. Its prefix names the child.
var (
	ownerFinalizersFamily = phrased(KindOwnerFinalizers, readOwnerPermission, "cannot set blockOwnerDeletion if an ownerReference")
	ownerDeleteFamily     = phrased(KindOwnerDelete, readOwnerPermission, "cannot set an ownerRef on a resource")
	ownerKindFamily       = phrased(KindOwnerKind, readOwnerKind, "cannot set blockOwnerDeletion in this case")
)

func readOwnerPermission(r *reading) bool {
	r.takePrefix()
	r.Literal("cannot set blockOwnerDeletion if an ownerReference", "cannot set an ownerRef on a resource")
	if r.Literal("refers to a resource you can't set finalizers on", "you can't delete") && r.At(r.Pos) == ':' {
		r.Pos++
		r.takeReason()
		r.Reason = strings.TrimRight(strings.TrimSuffix(r.Reason, "<nil>"), ", ")
	}
	return true
}

func readOwnerKind(r *reading) bool {
	r.takePrefix()
	var apiVersion string
	r.Literal("cannot set blockOwnerDeletion in this case")
	if r.Literal("because cannot find RESTMapping for APIVersion") && r.Value(&apiVersion, "Kind") && r.Value(&r.Owner.Kind, ":") {
		r.Owner.Group = groupOf(apiVersion)
		r.takeReason()
	}
	return true
}

func groupOf(apiVersion string) string {
	group, _, found := strings.Cut(apiVersion, "/")
	if !found {
		return ""
	}
	return group
}
