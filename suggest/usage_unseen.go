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
		grants = append(grants, u.holding(role, r, "it writes "+role.String())...)
	case r.Resource == "rolebindings" || r.Resource == "clusterrolebindings":
		held, role := u.bound(r)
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

// bound gives what it takes to write a binding, and that binding's role.
func (u *unseenChecks) bound(write Request) ([]Grant, place) {
	isIt := func(b Binding) bool { return b.Name == write.Name && b.Namespace == write.Namespace }
	bindings := slices.Concat(u.usage.Written.Bindings, u.evidence.Bindings)
	at := slices.IndexFunc(bindings, isIt)
	if at < 0 {
		u.doesNotKnow("It writes %s, and must hold all that its role grants, which is not known. %s", writtenObject{write.Resource, write.Name}, howToShowRoles)
		return nil, place{}
	}
	ref := bindings[at].RoleRef
	role := place{kind: ObjectKind(ref.Kind), name: ref.Name}
	if role.kind == KindRole {
		role.namespace = write.Namespace
	}
	return u.holding(role, write, "it binds "+role.String()), role
}

// holding gives a role's permissions in the scope of a write. Every version that the log has counts, as each was written.
func (u *unseenChecks) holding(role place, write Request, what string) []Grant {
	versions := slices.DeleteFunc(slices.Clone(u.usage.Written.Roles), func(r Role) bool {
		return r.Kind != role.kind || r.Name != role.name || r.Namespace != role.namespace
	})
	if known := u.knownRole(role); len(versions) == 0 && known != nil {
		versions = []Role{*known}
	}
	if len(versions) == 0 {
		u.doesNotKnow("It must hold all that %s grants, which is not known. %s", role, howToShowRoles)
	}
	var grants []Grant
	for i := range versions {
		if versions[i].Aggregation != nil && write.Resource == "clusterroles" {
			return because("only a holder of escalate may write an aggregated role", write.with("escalate", ""))
		}
		h := holding{policy: u.withDefaults(), role: &versions[i], namespace: write.Namespace}
		held := slices.DeleteFunc(h.permissions(write.User, write.Namespace), func(r Request) bool { return !h.reaches(r) || isForEveryone(r) })
		grants = append(grants, because(what+", and must hold what that grants", held...)...)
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
