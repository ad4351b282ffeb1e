package suggest

import "fmt"

// offer is what a plan keeps of a rated proposal, and where it stands among its finding's.
// A plan may have 150,000, so what most have in common, or lack, is behind pointers. Nothing changes those parts.
type offer struct {
	*terms
	*remarks
	exposure
	rank        int
	recommended bool
	// consented says that the user allows critical grants for this finding.
	consented bool
}

// terms are the parts of a proposal that can be compared.
type terms struct {
	variant   Variant
	cause     Cause
	remedy    Remedy
	gist      gist
	receiver  string
	readyRole place
	origin    grantOrigin
	hasGrants bool
}

// remarks are the lists that go with a proposal. A plain grant has none.
type remarks struct {
	steps                           []step
	needs                           []Need
	cautions, warnings, assumptions []fmt.Stringer
	fields                          []Field
	settings                        []Setting
}

var noRemarks remarks

func (p *planner) termsOf(c *proposal) *terms {
	// Where terms seldom repeat, a table of them all would cost more than it saves.
	const mostRecent = 4096
	key := terms{
		variant: c.variant, cause: c.cause, remedy: c.remedy, gist: c.gist,
		receiver: c.receiver.User, readyRole: c.readyRole, origin: c.origin, hasGrants: len(c.grants) > 0,
	}
	if known := p.recentTerms[key]; known != nil {
		return known
	}
	if len(p.recentTerms) == mostRecent {
		clear(p.recentTerms)
	}
	kept := key
	p.recentTerms[key] = &kept
	return &kept
}

func remarksOf(c *proposal, cautions []fmt.Stringer) *remarks {
	sentences := len(c.steps) + len(cautions) + len(c.warnings) + len(c.assumptions)
	if sentences+len(c.needs)+len(c.fields)+len(c.settings) == 0 {
		return &noRemarks
	}
	return &remarks{
		steps: c.steps, needs: c.needs, cautions: cautions, warnings: c.warnings, assumptions: c.assumptions,
		fields: c.fields, settings: c.settings,
	}
}
