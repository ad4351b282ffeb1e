package suggest

import (
	"fmt"
	"slices"

	"github.com/rbactriage/rbactriage/internal/risk"
)

// shortfall is the diagnosis that the subject lacks the demand's permissions.
type shortfall struct {
	demand      *demand
	cause       Cause
	gist        gist
	steps       []step
	assumptions []fmt.Stringer
	// before are better than any grant, and after are worse.
	before, after advice
}

// propose gives the fixes that add the denied permissions, the smallest working one first.
func (s shortfall) propose(p *planner) []proposal {
	d := s.demand
	base := proposal{
		variant: VariantGrant, cause: s.cause, gist: s.gist, assumptions: s.assumptions,
		steps: slices.Concat(s.steps, d.steps, p.hints(d)), warnings: p.unservedKind(d),
	}
	pinned := p.Exact || d.naming != namesVary || d.isForItsNamespace()
	main := p.mainGrant(d, base, pinned)
	proposals := append([]proposal{main}, p.otherPinning(d, base, pinned)...)
	if p.mayWatchLess(d) {
		proposals = p.withWatchNamespace(d, proposals)
	}
	for _, alternative := range d.alternatives {
		alternative.cause = s.cause
		proposals = append(proposals, alternative)
	}
	return slices.Concat(s.before, proposals, s.after)
}

func (p *planner) mainGrant(d *demand, base proposal, pinned bool) proposal {
	if ready, ok := p.readyRoleFor(d); ok {
		return bindingOnly(base, ready, d.first)
	}
	main := base.granting(p.wanted(d, pinned))
	if pinned && d.MoreNames {
		main.warnings = append(slices.Clip(main.warnings), say("more objects were denied than the %d that are pinned here", len(d.Names)))
	}
	return main
}

// wanted lists the denied and inferred permissions that the subject is not known to hold.
func (p *planner) wanted(d *demand, pinned bool) []Grant {
	var denied []Request
	for _, r := range d.requests {
		if len(d.requests) > 1 && p.holds(r) {
			continue
		}
		if !pinned {
			r.Name = ""
		}
		denied = append(denied, r)
	}
	if len(denied) == 0 {
		denied = d.requests // The cluster's own answer overrides its objects.
	}
	if p.needsPinnedClusterRole(d) {
		denied = []Request{d.first.in("")}
	}
	grants := slices.Compact(asGrants(denied))
	if p.Exact {
		return grants
	}
	for _, inferred := range infer(d.Caller, d.Lock, denied[0]) {
		if inferred.Request != denied[0] && !p.holds(inferred.Request) {
			grants = append(grants, inferred)
		}
	}
	return grants
}

// otherPinning offers the pinned form of an unpinned grant, and the unpinned form where only safety keeps it pinned.
func (p *planner) otherPinning(d *demand, base proposal, pinned bool) []proposal {
	if d.first.Name == "" || isPlaceholder(d.first.Name) || d.naming == namesRequired {
		return nil
	}
	variant := VariantPinned
	if pinned {
		if d.first.pin() != risk.Guarded {
			return nil
		}
		variant = VariantUnpinned
	}
	other := base.asAlternative(variant, orElse(repinning{d.first.named("").in(""), variant}))
	return []proposal{other.granting(p.wanted(d, !pinned))}
}

type repinning struct {
	request Request
	variant Variant
}

func (g repinning) String() string {
	if g.variant == VariantPinned {
		return "Pin " + g.request.String() + " to the names seen so far. That is smaller, but fails again on the next new name."
	}
	return "Allow " + g.request.String() + " on every name, if the names change."
}
