package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/internal/builtin"
	"github.com/rbactriage/rbactriage/parser"
)

// mayWatchLess reports whether the denial could go away if the workload read fewer namespaces.
func (p *planner) mayWatchLess(x *problem) bool {
	if len(x.needs) > 0 || x.Kind != parser.KindRBAC && x.Kind != parser.KindOpaque {
		return false
	}
	r := x.denied[0]
	return r.Namespace == "" && r.isListOrWatch() && p.scopeOf(r) != builtin.ClusterScoped && !x.id.inControlPlane()
}

// watchNamespace proposes Roles in place of a cluster-wide grant. It is settled if the namespaces are known.
func (p *planner) watchNamespace(x *problem, wide proposal) (c proposal, settled bool) {
	namespaces := x.facts.WatchNamespaces
	if len(namespaces) == 0 {
		namespaces = p.watchedNamespaces(x.id)
	}
	c = proposal{variant: VariantWatchNamespace, cause: wide.cause, remedy: RemedyWatchNamespace}
	c.steps, c.assumptions = p.limitSteps(x.id, namespaces)
	c.assumptions = append(c.assumptions, p.assumedNamespaced(x.denied[0])...)
	if len(namespaces) == 0 {
		c.summary = "Or limit it to the namespaces it needs, with a Role in each, which is smaller."
		c.steps = append(c.steps, "Run rbactriage again with --watch-namespace NAMESPACE for the Roles.")
		c.needs = []string{needWatchNamespace}
		return c, false
	}
	c.summary = fmt.Sprintf("%s reads every namespace. Once it is limited to %s, it needs no cluster-wide grant.", x.id, listed(namespaces, ", "))
	for _, namespace := range namespaces {
		for _, g := range wide.grants {
			if g.Request = g.in(namespace); !p.holds(g.Request) {
				c.grants = append(c.grants, g)
			}
		}
	}
	c.warnings = []string{"the error goes on until the workload's setting is changed too"}
	return c, true
}

func (p *planner) assumedNamespaced(r Request) []string {
	if p.scopeOf(r) != builtin.UnknownScope {
		return nil
	}
	return []string{r.groupResource() + " is a namespaced kind"}
}

// watchedNamespaces are those in which a subject may already read what it tried to read cluster-wide.
func (p *planner) watchedNamespaces(id identity) []string {
	return remembered(&p.about(id).watched, func() []string {
		var all []string
		for _, x := range p.bySubject[id.user] {
			for _, h := range p.namespacedReaders(x) {
				all = append(all, h.namespace)
			}
			slices.Sort(all)
			all = slices.Compact(all)
		}
		return all
	})
}

// namespacedReaders returns the RoleBindings that allow a cluster-wide read, if the subject was set up for namespaces alone.
func (p *planner) namespacedReaders(x *problem) []holding {
	if !p.mayWatchLess(x) || p.holds(x.denied[0]) {
		return nil
	}
	readers := p.all.roleBindingsAllowing(x.denied[0])
	if len(readers) == 0 || p.listsClusterWide(x.id) {
		return nil
	}
	return readers
}

// listsClusterWide reports whether any ClusterRoleBinding lets the subject list a namespaced kind.
func (p *planner) listsClusterWide(id identity) bool {
	for _, h := range p.all.reaching(Request{User: id.user}) {
		for _, rule := range h.rules() {
			for _, r := range requestsOf(rule, id.user, "") {
				if among(r.Verb, "list", "*") && r.Subresource == "" && r.Path == "" &&
					(p.claimedScopeOf(r) == builtin.Namespaced || r.Resource == "*" && (builtInGroup(r.Group) || r.Group == "*") || r.Group == "*") {
					return true
				}
			}
		}
	}
	return false
}

func clusterWideWatch(p *planner, x *problem) []proposal {
	readers := p.namespacedReaders(x)
	if len(readers) == 0 {
		return nil
	}
	proposals := p.grant(x, proposal{cause: CauseClusterWideWatch})
	c := &proposals[0]
	if len(x.facts.WatchNamespaces) > 0 {
		return proposals
	}
	var namespaces, bindings []string
	for _, h := range readers {
		namespaces, bindings = append(namespaces, h.namespace), append(bindings, h.String())
	}
	slices.Sort(namespaces)
	namespaces = slices.Compact(namespaces)
	c.summary = fmt.Sprintf("%s already has these rights in %s, but it asks for every namespace. Limit what it watches; it needs no new grant.", x.id, listed(namespaces, ", "))
	c.steps, c.assumptions = p.limitSteps(x.id, namespaces)
	c.steps = append(c.steps, "Its rights come from "+listed(bindings, ", ")+".")
	c.assumptions = slices.Concat(c.assumptions, p.assumedNamespaced(x.denied[0]), p.assumeAbsent("it is not meant to serve namespaces other than "+strings.Join(namespaces[:min(len(namespaces), 6)], ", ")))
	c.grants, c.warnings = nil, nil
	return proposals
}
