package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/internal/builtin"
	"github.com/rbactriage/rbactriage/internal/rbac"
)

// clusterWideWatch finds a workload that was given Roles, and still asks for every namespace.
func clusterWideWatch(p *planner, d *demand) diagnosis {
	readers := p.namespacedReaders(d)
	if len(readers) == 0 {
		return nil
	}
	return overreach{d, readers}
}

// overreach is a cluster-wide read that these RoleBindings allow in their namespaces.
type overreach struct {
	*demand
	readers []holding
}

func (o overreach) propose(p *planner) []proposal {
	// The readers settle the namespaces, so limiting the workload comes first.
	proposals := shortfall{demand: o.demand, cause: CauseClusterWideWatch}.propose(p)
	if len(o.facts.WatchNamespaces) == 0 {
		proposals[0] = o.limitToWhatItHolds(p)
	}
	return proposals
}

func (o overreach) limitToWhatItHolds(p *planner) proposal {
	var bindings several[place]
	for _, h := range o.readers {
		bindings = append(bindings, h.bindingPlace())
	}
	namespaces := namespacesOf(o.readers)
	c := p.limiting(o.demand, CauseClusterWideWatch, namespaces)
	c.gist = gistOf(holdsInNamespaces{o.id, listOf(namespaces)})
	c.steps = append(c.steps, tell("Its rights come from %s.", bindings))
	shown := namespaces[:min(len(namespaces), 6)]
	c.assumptions = append(c.assumptions, p.assumeAbsent(say("it is not meant to serve namespaces other than %s", strings.Join(shown, ", ")))...)
	c.assumptions = append(c.assumptions, assumeDeployed(o.readers)...)
	return c
}

// namespacedReaders returns the RoleBindings that allow a cluster-wide read, if the subject was set up for namespaces alone.
func (p *planner) namespacedReaders(d *demand) []holding {
	if !p.mayWatchLess(d) || p.holds(d.first) {
		return nil
	}
	readers := slices.DeleteFunc(p.all.roleBindingsAllowing(d.first), func(h holding) bool { return !rbac.IsNamespace(h.namespace) })
	if len(readers) == 0 {
		return nil
	}
	if p.subjectOf(d.id).listsClusterWide.get(func() bool { return p.listsClusterWide(d.id) }) {
		return nil
	}
	return readers
}

func namespacesOf(holdings []holding) []string {
	var namespaces []string
	for _, h := range holdings {
		namespaces = append(namespaces, h.namespace)
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}

// listsClusterWide reports whether any ClusterRoleBinding lets the subject list a namespaced kind.
func (k *knowledge) listsClusterWide(id rbac.Identity) bool {
	return slices.ContainsFunc(k.all.reaching(Request{User: id.User}), func(h holding) bool {
		return slices.ContainsFunc(h.permissions(id.User, ""), k.listsNamespacedKind)
	})
}

func (k *knowledge) listsNamespacedKind(r Request) bool {
	switch {
	case !among(r.Verb, "list", "*") || r.Subresource != "" || r.Path != "":
		return false
	case r.Group == "*", r.Resource == "*" && builtInGroup(r.Group):
		return true
	}
	return k.claimedScopeOf(r) == builtin.Namespaced
}

type holdsInNamespaces struct {
	id         rbac.Identity
	namespaces list
}

func (g holdsInNamespaces) String() string {
	return fmt.Sprintf("%s already has these rights in %s, but it asks for every namespace. Limit what it watches; it needs no new grant.", g.id, g.namespaces)
}
