package suggest

import "slices"

// Own returns the finding's part of the plan that it came from: the same fixes, with only its own
// permissions in them. The parts of all findings grant what the whole plan does.
// Their roles have no [Object.Extends].
func (f Finding) Own() Plan {
	findings := []Finding{f}
	return Plan{Findings: findings, Fixes: merge(findings)}
}

// SameFix reports whether two plans recommend the same for a finding: the same diagnosis, needs and permissions.
func (f *Finding) SameFix(other *Finding) bool {
	return f.Recommendation().Equal(other.Recommendation())
}

// Recommendation is what [Finding.SameFix] compares. Keeping one does not keep its plan in memory.
type Recommendation struct{ chosen *offer }

// Recommendation returns what is recommended for the finding now.
func (f *Finding) Recommendation() Recommendation {
	chosen := f.recommended()
	if chosen == nil {
		return Recommendation{}
	}
	alone := *chosen
	return Recommendation{&alone}
}

// Equal reports whether both have the same diagnosis, needs and permissions.
func (r Recommendation) Equal(other Recommendation) bool {
	a, b := r.chosen, other.chosen
	if a == nil || b == nil {
		return a == b
	}
	if a.cause != b.cause || a.remedy != b.remedy || a.variant != b.variant || a.consented != b.consented {
		return false
	}
	// Advice about one object equals no other, not even its own in another plan.
	if a.gist != b.gist && a.cause != CauseNotRBAC {
		return false
	}
	return slices.Equal(a.needs, b.needs) && a.inWords == b.inWords && slices.Equal(a.permissions, b.permissions)
}

func (f *Finding) recommended() *offer {
	for i := range f.offers {
		if f.offers[i].recommended {
			return &f.offers[i]
		}
	}
	return nil
}

// CauseSuperseded is the cause of a finding that [Finding.Superseded] has withdrawn.
const CauseSuperseded Cause = "superseded"

// Superseded withdraws the fixes of a fragment, for a reader who was given them before its whole message arrived.
func (f Finding) Superseded() Finding {
	withdrawal := &terms{variant: VariantChange, cause: CauseSuperseded, remedy: RemedyNone, gist: gistOf(wholeMessageCame{})}
	return Finding{Finding: f.Finding, Risk: RiskLow, offers: []offer{{terms: withdrawal, remarks: &noRemarks, recommended: true}}}
}

type wholeMessageCame struct{}

func (wholeMessageCame) String() string {
	return "A later line gave the whole message, which has a finding and a fix of its own."
}
