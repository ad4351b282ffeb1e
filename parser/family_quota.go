package parser

import "github.com/rbactriage/rbactriage/parser/internal/logtext"

// exceeded quota: q, requested: cpu=2, used: cpu=0, limited: cpu=1
// failed quota: q: must specify requests.cpu for: c
var quotaFamily = family{
	kind: KindQuota,
	clues: []string{
		"exceeded quota:", ", limited:", "failed quota:", "insufficient quota to", "status unknown for quota",
	},
	openings: []string{"exceeded quota:", "failed quota:", "insufficient quota to match these scopes", "insufficient quota to consume", "status unknown for quota"},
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
	list := amountList().FindString(r.Plain[start:min(len(r.Plain), start+logtext.MaxValue)])
	r.Take(value, start, start+len(list))
	r.At(r.Pos) // If the text ends here, this notes that the list may go on.
	return list != ""
}

var amountList = pattern(`^[\w./\n\r-]+=[\n\r]?\d+(?:\.\d+)?[a-zA-Z]{0,2}(?:,[\w./\n\r-]+=[\n\r]?\d+(?:\.\d+)?[a-zA-Z]{0,2})*`)
