package suggest

import (
	"fmt"
	"slices"

	"github.com/rbactriage/rbactriage/parser"
)

// grant completes a diagnosis into the proposals that add the denied permissions, the smallest working one first.
func (p *planner) grant(x *problem, base proposal) []proposal {
	base.variant = VariantGrant
	base.steps = slices.Concat(base.steps, x.steps, p.hints(x))
	first := x.denied[0]
	if x.Kind == parser.KindRBAC {
		base.warnings = append(base.warnings, p.unservedKind(first)...)
	}

	pin := p.Exact || !x.namesVary()
	main := granting(base, p.wanted(x, pin))
	if ready := p.readyRoleFor(x); ready != nil {
		main = ready.proposal(base, x)
	}
	if pin && x.MoreNames {
		main.warnings = append(main.warnings, fmt.Sprintf("more objects were denied than the %d that are pinned here", len(x.Names)))
	}
	proposals := []proposal{main}
	if other, ok := p.otherPinning(x, base, pin); ok {
		proposals = append(proposals, other)
	}
	if p.mayWatchLess(x) {
		narrow, settled := p.watchNamespace(x, main)
		if settled {
			proposals = []proposal{narrow, asAlternative(main, VariantClusterWide, "Or let it keep reading every namespace.")}
		} else {
			proposals = append(proposals, narrow)
		}
	}
	for _, alternative := range x.alternatives {
		alternative.cause = base.cause
		proposals = append(proposals, alternative)
	}
	return proposals
}

// granting puts grants in a proposal, with the remedy that fits their scope.
func granting(c proposal, grants []Grant) proposal {
	c.grants, c.remedy = grants, RemedyRole
	if len(grants) > 0 && grants[0].Namespace == "" {
		c.remedy = RemedyClusterRole
	}
	return c
}

func asAlternative(c proposal, variant Variant, summary string) proposal {
	c.variant, c.summary, c.steps = variant, summary, nil
	return c
}

func (x *problem) namesVary() bool {
	switch x.Kind {
	case parser.KindOwnerFinalizers:
		return true
	case parser.KindRBAC, parser.KindOpaque, parser.KindOwnerDelete:
		return x.NameVaries()
	default:
		return false
	}
}

// wanted lists the denied and inferred permissions that the subject is not known to hold.
func (p *planner) wanted(x *problem, pin bool) []Grant {
	var grants []Grant
	for _, r := range x.denied {
		if len(x.denied) > 1 && p.holds(r) {
			continue
		}
		if !pin {
			r.Name = ""
		}
		if len(grants) == 0 || grants[len(grants)-1].Request != r {
			grants = append(grants, Grant{Request: r})
		}
	}
	if len(grants) == 0 {
		grants = asGrants(x.denied) // The cluster's own answer overrides its objects.
	}
	if p.Exact {
		return grants
	}
	for _, inferred := range infer(x, grants[0].Request) {
		if inferred.Request != grants[0].Request && !p.holds(inferred.Request) {
			grants = append(grants, inferred)
		}
	}
	return grants
}

// otherPinning offers the pinned form of an unpinned grant, and the unpinned form where only safety keeps it pinned.
func (p *planner) otherPinning(x *problem, base proposal, pinned bool) (proposal, bool) {
	first := x.denied[0]
	switch {
	case first.Name == "" || isPlaceholder(first.Name) || x.Kind == parser.KindEscalation || x.Kind == parser.KindSigner:
		return proposal{}, false
	case !pinned:
		base = asAlternative(base, VariantPinned, "Or pin "+first.with(first.Verb, "").String()+" to the names seen so far. That is smaller, but fails again on the next new name.")
	case first.dangerousUnpinned():
		base = asAlternative(base, VariantUnpinned, "Or allow "+first.with(first.Verb, "").String()+" on every name, if the names change.")
	default:
		return proposal{}, false
	}
	return granting(base, p.wanted(x, !pinned)), true
}

// unservedKind warns when a request is for a kind that no server has.
func (p *planner) unservedKind(r Request) []string {
	meant, ok := p.meantKind(r)
	if !ok {
		return nil
	}
	return []string{fmt.Sprintf("Kubernetes has no %s, so once allowed this request gets a 404; the client probably means %s", r.groupResource(), meant.groupResource())}
}
