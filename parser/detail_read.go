package parser

import (
	"strings"

	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// readDetail returns the values in a reason, or nil if it has none.
// It goes by the kind and not the family, because that is all that [Denial.Restore] knows.
func readDetail(kind Kind, reason reasonText) *Detail {
	if reason == "" {
		return nil
	}
	switch kind {
	case KindRBAC, KindOpaque, KindOwnerFinalizers, KindOwnerDelete:
		return readAuthorizerDetail(reason)
	case KindEscalation:
		return readEscalationDetail(reason)
	case KindOwnerScope:
		// The garbage collector and kubectl-check-ownerreferences give no reason.
		return &Detail{Variant: VariantRefusedByClient}
	case KindPolicyParams:
		return readPolicyParamsDetail(reason)
	case KindPodSecurity:
		return readPodSecurityDetail(reason)
	case KindSCC:
		return readSCCDetail(reason)
	case KindPSP:
		return readPSPDetail(reason)
	case KindQuota:
		return readQuotaDetail(reason)
	case KindLimitRange:
		return readLimitRangeDetail(reason)
	case KindNodeRestriction:
		return readNodeRestrictionDetail(reason)
	case KindOther:
		return readOtherDetail(reason)
	default:
		return nil
	}
}

// reasonUnrecorded stands for the message that an audit entry lacks.
const reasonUnrecorded = "the audit entry does not record why"

func readOtherDetail(reason reasonText) *Detail {
	if reason == reasonUnrecorded {
		return &Detail{Variant: VariantUnrecorded}
	}
	return nil
}

func readEscalationDetail(reason reasonText) *Detail {
	if reason.has("aggregationRule") {
		return &Detail{Variant: VariantAggregation}
	}
	return nil
}

func readPSPDetail(reason reasonText) *Detail {
	switch {
	case reason.has("no providers"):
		return &Detail{Variant: VariantNoPolicies}
	case reason.endsWith("[]"):
		return &Detail{Variant: VariantNoUsablePolicy}
	default:
		return nil
	}
}

func readNodeRestrictionDetail(reason reasonText) *Detail {
	if reason.hasAny("label", "taint") {
		return &Detail{Variant: VariantNodeLabels}
	}
	return nil
}

// setReason is for a reason that does not run to the message's end.
func (d *Denial) setReason(reason reasonText) {
	d.Reason = reason.prose()
	d.Detail = readDetail(d.Kind, reason)
}

// takeReason reads the rest of the message into Reason and Detail, and returns it with its line breaks.
func (r *reading) takeReason() reasonText {
	from := r.SkipSpace(r.Pos)
	r.Reason = r.Prose(r.start)
	reason := reasonText(r.Reason)
	if r.Pos > from && logtext.HasBreak(r.Plain[from:r.Pos]) {
		reason = wrappedReason(r.Plain[from:r.Pos])
	}
	r.Detail = r.details.read(r.Kind, reason)
	return reason
}

// wrappedReason leaves off the ends of any Python strings around the message: b'…\n'.
func wrappedReason(source string) reasonText {
	source = strings.TrimSuffix(strings.ToValidUTF8(source, ""), "',")
	return reasonText(strings.TrimRight(source, "\n\r'"))
}

// detailCache holds the last reason's detail. A controller that retries gives one reason for each new pod,
// and reading it every time takes 15% of the time on a log of nothing but PodSecurity denials.
type detailCache struct {
	kind   Kind
	reason reasonText
	detail *Detail
}

func (c *detailCache) read(kind Kind, reason reasonText) *Detail {
	if kind != c.kind || reason != c.reason {
		*c = detailCache{kind: kind, reason: reason, detail: readDetail(kind, reason)}
	}
	return c.detail
}
