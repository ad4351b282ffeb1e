package parser

import "github.com/rbactriage/rbactriage/internal/builtin"

// Restore fills Detail and Assumed on a denial that did not come straight from the parser,
// such as one decoded from JSON, by reading its Reason and Assumptions. It changes no other denial.
// Detail stays nil if the reason holds no values.
func (d *Denial) Restore() {
	if d.Detail == nil {
		d.Detail = readDetail(d.Kind, reasonText(d.Reason))
	}
	if len(d.Assumptions) == 0 || len(d.Assumed) == len(d.Assumptions) {
		return
	}
	// The old slice may be shared with other denials.
	d.Assumed = make([]Assumption, len(d.Assumptions))
	for i, sentence := range d.Assumptions {
		d.Assumed[i] = d.assumptionBehind(sentence)
	}
}

// assumptionBehind words each assumption that the parser could have made about this denial, and returns the one that fits.
func (d *Denial) assumptionBehind(sentence string) Assumption {
	watched, _ := builtin.Lookup(d.Group, d.Resource)
	candidates := []Assumption{
		{Topic: TopicUserName},
		{Topic: TopicGoType, Value: watched.Kind},
		{Topic: TopicOwner, Value: d.Owner.Kind},
		{Topic: TopicNamespace, Value: d.Namespace},
	}
	for _, candidate := range candidates {
		if candidate.String() == sentence {
			return candidate
		}
	}
	return Assumption{Topic: TopicOther, Value: sentence}
}
