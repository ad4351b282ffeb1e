package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/internal/builtin"
	"github.com/rbactriage/rbactriage/parser"
)

const whyOnlyHere = "The OwnerReferencesPermissionEnforcement plugin makes this check. OpenShift turns it on and most other clusters do not, so the same workload runs there."

func (x *problem) child() Request { return Request{Group: x.Group, Resource: x.Resource} }

func readOwnerFinalizers(p *planner, x *problem) {
	owner := p.ownerType(x)
	if x.User == "" && identify(x.Reporter).account == "" {
		// The controller manager's log holds many controllers' denials, so another one's name there proves nothing.
		accounts := p.accountsBySource[x.Source]
		onlyControllers := !slices.ContainsFunc(accounts, func(user string) bool { return !identify(user).inControlPlane() })
		if user := controllerOf(x.child(), owner); user != "" && onlyControllers {
			x.User = user
			x.assume(fmt.Sprintf("the caller is %s, the built-in controller that makes %s for %s", identify(user), x.Resource, owner.Resource))
		}
	}
	p.assumeSubject(x)
	controller, isController := builtin.ControllerFor(x.User)
	if owner.Resource == "" && len(controller.Owners) == 1 && slices.Contains(controller.Children, x.child().groupResource()) {
		owner.Resource, owner.Group, _ = strings.Cut(controller.Owners[0], ".")
		x.assume(fmt.Sprintf("the owner is one of the %s, for which %s makes %s", owner.Resource, identify(x.User), x.Resource))
	}
	if owner.Resource == "" {
		x.need(needOwner)
	}
	x.Owner.Group, x.Owner.Resource = owner.Group, owner.Resource

	clusterWide := isController || p.scopeOf(owner) == builtin.ClusterScoped || p.scopeOf(x.child()) == builtin.ClusterScoped
	owner.Verb, owner.Subresource, owner.Namespace = "update", "finalizers", x.needScope(clusterWide)
	if !isPlaceholder(x.Owner.Name) {
		owner.Name = x.Owner.Name
	}
	if owner.Namespace != "" && owner.Resource != "" {
		x.Assumptions = append(x.Assumptions, p.assumedNamespaced(owner)...)
	}
	x.denied = []Request{owner}
	x.explanation = fmt.Sprintf("%s creates %s whose owner reference blocks the owner's deletion. That takes update on the owner's finalizers, not the child's.",
		identify(x.User), cmp.Or(x.Resource, "objects"))
	x.steps = []string{whyOnlyHere}
	x.alternatives = change("", "Or set blockOwnerDeletion: false on the reference, which needs no grant. Foreground deletion of the owner then stops waiting for the child.",
		"With controller-runtime, pass controllerutil.WithBlockOwnerDeletion(false) to SetControllerReference.")
}

// ownerType settles the owner's group and resource, as far as they are known.
func (p *planner) ownerType(x *problem) Request {
	if x.facts.Owner != "" {
		name, group, _ := strings.Cut(x.facts.Owner, ".")
		if named := builtin.Named(name); group == "" && len(named) > 0 {
			group = named[0].Group
		}
		resource, known := p.resourceOf(group, name)
		if !known && name == strings.ToLower(name) {
			resource = name
		}
		x.unassume("the owner is")
		x.Owner = parser.Object{}
		return Request{Group: group, Resource: resource}
	}
	owner := Request{Group: x.Owner.Group, Resource: x.Owner.Resource}
	if owner.Resource != "" || x.Owner.Kind == "" {
		return owner
	}
	resource, known := p.resourceOf(owner.Group, x.Owner.Kind)
	// A kind with no group that is not a core kind is a CRD whose group the record left out.
	if (Facts{Owner: resource + "." + cmp.Or(owner.Group, "core")}).Validate() != nil || owner.Group == "" && !known {
		x.unassume("the owner is")
		return Request{}
	}
	if owner.Resource = resource; !known {
		x.assume(fmt.Sprintf("the plural of %s is %s (if not, pass --owner)", x.Owner.Kind, resource))
	}
	return owner
}

// controllerOf finds the built-in controller that makes such children for such owners.
// Of several, it takes the one with the fewest kinds of owner, as the others only mirror its work.
func controllerOf(child, owner Request) string {
	var best builtin.Controller
	for _, c := range builtin.Controllers() {
		if slices.Contains(c.Children, child.groupResource()) && slices.Contains(c.Owners, owner.groupResource()) &&
			(best.User == "" || len(c.Owners) < len(best.Owners)) {
			best = c
		}
	}
	return best.User
}

func readOwnerDelete(p *planner, x *problem) {
	p.assumeSubject(x)
	r := x.child()
	if r.Resource == "" {
		x.need(needWholeMessage)
	}
	r.Verb, r.Namespace = "delete", x.needScope(p.scopeOf(r) == builtin.ClusterScoped)
	x.deny(r)
	x.explanation = fmt.Sprintf("%s changes the owner references of existing %s. A new owner can get them deleted, so that takes delete on them.", identify(x.User), cmp.Or(x.Resource, "objects"))
	x.steps = []string{whyOnlyHere, "If the reference also sets blockOwnerDeletion, a denial about the owner's finalizers comes next."}
	x.alternatives = change("", "Or set the owner reference when the object is created, which is not checked, and leave it alone afterwards.")
}
