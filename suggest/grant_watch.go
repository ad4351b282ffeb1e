package suggest

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rbactriage/rbactriage/internal/builtin"
	"github.com/rbactriage/rbactriage/internal/clients"
	"github.com/rbactriage/rbactriage/internal/rbac"
	"github.com/rbactriage/rbactriage/parser"
)

// mayWatchLess reports whether the denial could go away if the workload read fewer namespaces.
func (p *planner) mayWatchLess(d *demand) bool {
	if d.Kind != parser.KindRBAC && d.Kind != parser.KindOpaque {
		return false
	}
	if d.first.Namespace != "" || !d.first.isListOrWatch() {
		return false
	}
	return p.scopeOf(d.first) != builtin.ClusterScoped && !builtin.InControlPlane(d.User)
}

// withWatchNamespace adds Roles in place of a cluster-wide grant. They come first once the namespaces are known.
func (p *planner) withWatchNamespace(d *demand, wide []proposal) []proposal {
	main := wide[0]
	namespaces := d.facts.WatchNamespaces
	if len(namespaces) == 0 {
		namespaces = p.watchedNamespaces(d.id)
	}
	narrow := p.limiting(d, main.cause, namespaces)
	if len(namespaces) == 0 {
		narrow.gist = orElse(limitSomewhere{})
		narrow.steps = append(narrow.steps, tell("Run rbactriage again with --watch-namespace NAMESPACE for the Roles.").supplying(NeedWatchNamespace))
		narrow.needs = []Need{NeedWatchNamespace}
		for _, g := range main.grants {
			narrow.brings = append(narrow.brings, g.in(someNamespace))
		}
		return append(wide, narrow)
	}
	narrow.gist = gistOf(limitTo{d.id, listOf(namespaces)})
	narrow.warnings = []fmt.Stringer{say("the error goes on until the workload's setting is changed too")}
	for _, namespace := range namespaces {
		for _, g := range main.grants {
			g.Namespace = namespace
			if !p.holds(g.Request) {
				narrow.grants = append(narrow.grants, g)
			}
		}
	}
	return []proposal{narrow, main.asAlternative(VariantClusterWide, orElse(keepReadingAll{}))}
}

// watchedNamespaces are those in which a subject may already read what it tried to read cluster-wide.
func (p *planner) watchedNamespaces(id rbac.Identity) []string {
	s := p.subjectOf(id)
	return s.watched.get(func() []string {
		var readers []holding
		for _, d := range s.demands() {
			readers = append(readers, p.namespacedReaders(d)...)
		}
		return namespacesOf(readers)
	})
}

// limiting says how to limit a subject to namespaces, which may not be known yet.
func (p *planner) limiting(d *demand, cause Cause, namespaces []string) proposal {
	c := proposal{variant: VariantWatchNamespace, cause: cause, remedy: RemedyWatchNamespace}
	if d.id.IsAccount() {
		operator := p.operatorOf(d.id)
		c.steps = []step{settingStep(operator.Operator, namespaces)}
		if operator.byAPI {
			c.assumptions = []fmt.Stringer{say("it is %s, going by the API it reads", operator.Name)}
		}
		if workloads := p.workloadsOf(d.id); len(workloads) > 0 {
			c.steps = append(c.steps, tell("It runs as %s.", workloads))
		}
	} else {
		c.steps = []step{tell("Ask for one namespace at a time (kubectl -n, not -A), or set the tool's namespace option.")}
	}
	c.assumptions = append(c.assumptions, p.assumeNamespaced(d.first)...)
	return c
}

func settingStep(o *clients.Operator, namespaces []string) step {
	value := cmp.Or(strings.Join(namespaces, ","), "NAMESPACE")
	switch {
	case o == nil:
		return tell("Set its namespace option. Operator SDK projects read WATCH_NAMESPACE=%s; with controller-runtime, set cache.Options.DefaultNamespaces.", value)
	case o.Takes == clients.TakesOwn:
		return tell("%s can only be limited to the namespace it runs in: start it with %s.", o.Name, o.Setting)
	case o.Takes == clients.TakesOne && len(namespaces) > 1:
		return tell("%s takes a single namespace, so run one instance for each, such as with %s.", o.Name, o.SettingFor(namespaces[0]))
	}
	return tell("For %s, set %s.", o.Name, o.SettingFor(value))
}

// operatorMatch is the operator that a subject seems to be, if any.
type operatorMatch struct {
	*clients.Operator
	// byAPI says that only the API it reads points to it. Other programs read that API too.
	byAPI bool
}

func (p *planner) operatorOf(id rbac.Identity) operatorMatch {
	s := p.subjectOf(id)
	return s.operator.get(func() operatorMatch {
		if o := clients.RunningAs(id.Account); o != nil {
			return operatorMatch{Operator: o}
		}
		var serving []*clients.Operator
		for _, sibling := range s.problems {
			serving = appendNew(serving, clients.Serving(sibling.Group, sibling.Resource)...)
		}
		if len(serving) != 1 {
			return operatorMatch{}
		}
		return operatorMatch{Operator: serving[0], byAPI: true}
	})
}

type limitSomewhere struct{}

func (limitSomewhere) String() string {
	return "Limit it to the namespaces it needs, with a Role in each, which is smaller."
}

type limitTo struct {
	id         rbac.Identity
	namespaces list
}

func (g limitTo) String() string {
	return fmt.Sprintf("%s reads every namespace. Once it is limited to %s, it needs no cluster-wide grant.", g.id, g.namespaces)
}

type keepReadingAll struct{}

func (keepReadingAll) String() string { return "Let it keep reading every namespace." }
