package suggest

import (
	"cmp"
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/rbactriage/rbactriage/internal/builtin"
)

// unseenChecks works out the checks that have no request of their own, and so leave no trace in a log when they pass.
type unseenChecks struct {
	*planner
	usage *Usage
	// unknown says what could not be worked out.
	unknown []string
	// mayOwn says that a controller wrote objects whose owners the log does not show.
	mayOwn bool
}

// behind lists what a request needed beside itself. For a binding, bind is the right that would do in place of that.
func (u *unseenChecks) behind(use *Use) (grants []Grant, bind Request) {
	r := use.by(u.usage.User)
	if r.Verb == "impersonate" {
		u.doesNotKnow("The log does not show if it also impersonates a UID, extra fields, or one of the groups that Kubernetes adds by itself.")
	}
	if !among(r.Verb, "create", "update", "patch") {
		return nil, Request{}
	}
	if use.Created && r.Subresource == "" {
		grants = because("an apply or an update that makes its object needs create too", r.with("create", r.Name))
	}
	grants = slices.Concat(grants, u.signers(use, r), u.finalizers(use, r))
	switch {
	case r.Group != rbacv1.GroupName:
	case r.Resource == "roles" || r.Resource == "clusterroles":
		role := place{kind: roleKindIn(r.Namespace), namespace: r.Namespace, name: r.Name}
		versions := u.writtenVersions(role)
		if !use.HasBody {
			versions = append(versions, u.presentVersion(role, use.Succeeded)...)
		}
		grants = append(grants, u.holding(versions, r, "it writes "+role.String())...)
	case r.Resource == "rolebindings" || r.Resource == "clusterrolebindings":
		held, role := u.bound(use, r)
		grants = append(grants, held...)
		bind = Request{Verb: "bind", Group: rbacv1.GroupName, Resource: "roles", Name: role.name, Namespace: r.Namespace}
		if role.kind == KindClusterRole {
			bind.Resource = "clusterroles"
		}
	}
	return grants, bind
}

func (u *unseenChecks) doesNotKnow(form string, values ...any) {
	u.unknown = appendNew(u.unknown, fmt.Sprintf(form, values...))
}

func (u *unseenChecks) unknowns() []string {
	if u.mayOwn {
		u.doesNotKnow("The log does not show whether the objects that it writes have owners. On OpenShift, or wherever OwnerReferencesPermissionEnforcement is on, " +
			"it may need update on an owner's finalizers, and delete on what it adopts.")
	}
	return u.unknown
}

const howToShowRoles = "Pass --from-cluster or --rbac with that object, or a log with request bodies."

// bound gives what it takes to write a binding, and the last role that it bound.
func (u *unseenChecks) bound(use *Use, write Request) (grants []Grant, role place) {
	isAnother := func(b Binding) bool { return b.Name != write.Name || b.Namespace != write.Namespace }
	bindings := slices.DeleteFunc(slices.Clone(u.usage.Written.Bindings), isAnother)
	if len(bindings) == 0 && use.Succeeded {
		bindings = slices.DeleteFunc(slices.Clone(u.evidence.Bindings), isAnother)
	}
	if len(bindings) == 0 {
		u.doesNotKnow("It writes %s, and must hold all that its role grants, which is not known. %s", writtenObject{write.Resource, write.Name}, howToShowRoles)
	}
	for _, binding := range bindings {
		role = place{kind: ObjectKind(binding.RoleRef.Kind), name: binding.RoleRef.Name}
		if role.kind == KindRole {
			role.namespace = write.Namespace
		}
		versions := u.writtenVersions(role)
		if len(versions) == 0 {
			versions = u.presentVersion(role, true)
		}
		grants = append(grants, u.holding(versions, write, "it binds "+role.String())...)
	}
	return grants, role
}

// writtenVersions are all that the log has of a role, as each had to be held.
func (u *unseenChecks) writtenVersions(role place) []Role {
	return slices.DeleteFunc(slices.Clone(u.usage.Written.Roles), func(r Role) bool {
		return r.Kind != role.kind || r.Name != role.name || r.Namespace != role.namespace
	})
}

// presentVersion stands in for a body that the log lacks. After a write that failed, the present role is somebody else's.
func (u *unseenChecks) presentVersion(role place, isItsOwn bool) []Role {
	known := u.knownRole(role)
	if known == nil || !isItsOwn {
		u.doesNotKnow("It must hold all that %s grants, which is not known. %s", role, howToShowRoles)
		return nil
	}
	return []Role{*known}
}

// holding gives the permissions of a role's versions, in the scope of a write.
func (u *unseenChecks) holding(versions []Role, write Request, what string) []Grant {
	var grants []Grant
	for i := range versions {
		if versions[i].Aggregation != nil && write.Resource == "clusterroles" {
			return because("only a holder of escalate may write an aggregated role", write.with("escalate", ""))
		}
		h := holding{policy: u.withDefaults(), role: &versions[i], namespace: write.Namespace}
		held := slices.DeleteFunc(h.permissions(write.User, write.Namespace), func(r Request) bool { return !h.reaches(r) || isForEveryone(r) })
		reason := what + ", and must hold what that grants"
		if versions[i].Origin == OriginCluster || versions[i].Origin == OriginManifests {
			reason += "; these are its present rules, so check that nobody has added to them since"
		}
		grants = append(grants, because(reason, held...)...)
	}
	return grants
}

// knownRole prefers the cluster's, since the manifests may have moved on.
func (u *unseenChecks) knownRole(role place) *Role {
	key := objectKey{role.kind, role.namespace, role.name}
	return cmp.Or(u.cluster.roles[key], u.manifests.roles[key], u.manifests.roles[objectKey{role.kind, "", role.name}], u.withDefaults().roles[key])
}

// withDefaults has Kubernetes' own roles, even with no evidence.
func (u *unseenChecks) withDefaults() *policy {
	if len(u.all.roles) == 0 {
		u.all.addDefaultRoles()
	}
	return u.all
}

var signerVerbs = map[string]string{"approval": "approve", "status": "sign"}

func (u *unseenChecks) signers(use *Use, r Request) []Grant {
	verb := signerVerbs[r.Subresource]
	if r.groupResource() != "certificatesigningrequests.certificates.k8s.io" || verb == "" {
		return nil
	}
	if len(use.Signers) == 0 {
		u.doesNotKnow("It needs %s on the signer of each certificate request, which the log does not name. Add that with resourceNames, or pass a log with request bodies.", verb)
	}
	var grants []Grant
	for _, signer := range use.Signers {
		onSigner := Request{User: r.User, Verb: verb, Group: r.Group, Resource: "signers", Name: signer}
		grants = append(grants, because("the server checks a certificate request's signer too", onSigner)...)
	}
	return grants
}

func (u *unseenChecks) finalizers(use *Use, r Request) []Grant {
	makesObjects := r.Subresource == "" && (r.Verb == "create" || use.Created) && use.Caller == "" && use.Tool == ""
	if makesObjects && !use.HasBody && !among(r.Group, "authentication.k8s.io", "authorization.k8s.io") {
		u.mayOwn = true
	}
	if r.Subresource != "" {
		return nil
	}
	var grants []Grant
	for _, owner := range use.BlockedOwners {
		resource, isKnown := u.resourceOf(owner.Group, owner.Kind)
		if !isKnown {
			u.doesNotKnow("The plural of %s is taken to be %s. --from-cluster knows it.", owner.Kind, resource)
		}
		finalizers := Request{User: r.User, Verb: "update", Group: owner.Group, Resource: resource, Subresource: "finalizers", Namespace: r.Namespace}
		if u.scopeOf(finalizers) == builtin.ClusterScoped {
			finalizers.Namespace = ""
		}
		grants = append(grants, because("its objects block their owner's deletion, which some clusters check", finalizers)...)
	}
	return grants
}
