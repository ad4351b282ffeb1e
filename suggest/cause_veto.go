package suggest

import (
	"fmt"
	"slices"

	"github.com/rbactriage/rbactriage/internal/rbac"
)

// vetoed is for an authorizer that is asked before RBAC, and says no where others would only pass.
func vetoed(p *planner, d *demand) diagnosis {
	refused := p.vetoedIn(d)
	isWorthGranting := func(r Request) bool { return p.isWorthGranting(d, r) }
	if len(refused) == 0 || slices.ContainsFunc(d.requests, isWorthGranting) {
		return nil
	}
	// A workload that is limited to namespaces makes other requests than the one that was refused.
	if p.mayWatchLess(d) && len(d.facts.WatchNamespaces) > 0 {
		return nil
	}
	steps := []step{tell("Ask whoever runs that authorizer to allow it, or have the workload do without.")}
	if reason := p.evidence.Overrides[refused[0]].Reason; reason != "" {
		steps = append(steps, tell("It said: %s", reason))
	}
	return change(CauseExternalAuthorizer, gistOf(authorizerRefuses{d.id}), steps...)
}

func (p *planner) vetoedIn(d *demand) []Request {
	return slices.DeleteFunc(slices.Clone(d.requests), func(r Request) bool { return !p.isVetoed(d, r) })
}

func (p *planner) partlyVetoed(d *demand) []fmt.Stringer {
	var warnings []fmt.Stringer
	for _, r := range p.vetoedIn(d) {
		warnings = append(warnings, say("another authorizer refuses %s, whatever a role allows", r.String()))
	}
	return warnings
}

type authorizerRefuses struct{ id rbac.Identity }

func (g authorizerRefuses) String() string {
	return "Another authorizer, such as a webhook, refuses " + g.id.String() + " before RBAC is asked. No role can help."
}
