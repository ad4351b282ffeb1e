package parser

import (
	"github.com/rbactriage/rbactriage/parser/internal/ascii"
	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// exceeded quota: q, requested: cpu=2, used: cpu=0, limited: cpu=1
// failed quota: q: must specify requests.cpu for: c
var quotaFamily = family{
	kind: KindQuota,
	clues: []string{
		"exceeded quota:", "en: exceeded", ", limited:", "failed quota:", ": must specify", "insufficient quota to", "status unknown for quota",
	},
	openings: []string{"exceeded quota:", "failed quota:", "insufficient quota to match these scopes", "insufficient quota to consume", "status unknown for quota"},
	phrases:  []string{"failed quota: ", ": must specify ", " for: ", "; ", ",", "insufficient quota to ", "status unknown for quota"},
	read:     readQuota,
}

func readQuota(r *reading) bool {
	// These words are the plugin's alone. The others count only with a quota's name or a prefix.
	insufficient := r.Sees("insufficient")
	named := r.quotaName()
	if named {
		if figures, ok := r.quotaFigures(); ok {
			r.takePrefix()
			r.setReason(figures)
			return true
		}
	}
	hasPrefix := r.reasonFromOpening()
	return hasPrefix || named || insufficient
}

func (r *reading) quotaName() bool {
	if !r.Literal("exceeded quota:", "failed quota:", "status unknown for quota:") {
		return false
	}
	return r.Word(&r.Policy, ", requested:", ": ", ", resources:")
}

// quotaFigures reads the three lists, and returns them as a reason without line breaks.
func (r *reading) quotaFigures() (reasonText, bool) {
	var requested, used, limited string
	if !r.Literal(", requested:") {
		return "", false
	}
	if !r.Value(&requested, ", used:") {
		return "", false
	}
	if !r.Value(&used, ", limited:") {
		return "", false
	}
	if !r.amounts(&limited) {
		return "", false
	}
	return reasonText("requested: " + requested + ", used: " + used + ", limited: " + limited), true
}

// amounts reads NAME=QUANTITY[,NAME=QUANTITY]….
func (r *reading) amounts(value *string) bool {
	start := r.SkipSpace(r.Pos)
	end := start
	for next := start; next < start+logtext.MaxValue; {
		itemEnd := amountEnd(r.Text, next)
		if itemEnd < 0 {
			break
		}
		end = itemEnd
		comma := skipBreak(r.Text, end)
		if r.At(comma) != ',' {
			break
		}
		next = comma + 1
	}
	r.Take(value, start, end)
	return end > start
}

// amountEnd returns the end of the NAME=QUANTITY at start, or -1.
func amountEnd(t *logtext.Text, start int) int {
	sign := start
	for sign < start+logtext.MaxValue && isResourceNameByte(t.At(sign)) {
		sign++
	}
	if sign == start || t.At(sign) != '=' {
		return -1
	}
	return quantityEnd(t, skipBreak(t, sign+1))
}

func isResourceNameByte(c byte) bool {
	return isWordByte(c) || ascii.OneOf(c, "./-") || logtext.IsBreak(c)
}

func skipBreak(t *logtext.Text, i int) int {
	if logtext.IsBreak(t.At(i)) {
		return i + 1
	}
	return i
}
