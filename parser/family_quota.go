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
	named := r.Literal("exceeded quota:", "failed quota:", "status unknown for quota:") && r.Word(&r.Policy, ", requested:", ": ", ", resources:")
	var requested, used, limited string
	if named && r.Literal(", requested:") && r.Value(&requested, ", used:") && r.Value(&used, ", limited:") && r.amounts(&limited) {
		r.takePrefix()
		r.setReason(reasonText("requested: " + requested + ", used: " + used + ", limited: " + limited))
		return true
	}
	return r.reasonFromOpening() || named || r.Plain[r.opening] == 'i'
}

// amounts reads NAME=QUANTITY[,NAME=QUANTITY]….
func (r *reading) amounts(value *string) bool {
	start := r.SkipSpace(r.Pos)
	list := amountList().FindString(r.Plain[start:min(len(r.Plain), start+logtext.MaxValue)])
	r.Take(value, start, start+len(list))
	r.At(r.Pos)
	return list != ""
}

var amountList = pattern(`^[\w./\n\r-]+=[\n\r]?\d+(?:\.\d+)?[a-zA-Z]{0,2}(?:,[\w./\n\r-]+=[\n\r]?\d+(?:\.\d+)?[a-zA-Z]{0,2})*`)
