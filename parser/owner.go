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
	r.literal("cannot set blockOwnerDeletion if an ownerReference", "cannot set an ownerRef on a resource")
	if r.literal("refers to a resource you can't set finalizers on", "you can't delete") && r.at(r.pos) == ':' {
		r.pos++
		r.Reason = strings.TrimRight(strings.TrimSuffix(r.prose(r.start), "<nil>"), ", ")
	}
	return true
}

func readOwnerKind(r *reading) bool {
	r.takePrefix()
	var apiVersion string
	r.literal("cannot set blockOwnerDeletion in this case")
	if r.literal("because cannot find RESTMapping for APIVersion") && r.value(&apiVersion, "Kind") && r.value(&r.Owner.Kind, ":") {
		r.Owner.Group = groupOf(apiVersion)
		r.Reason = r.prose(r.start)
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
