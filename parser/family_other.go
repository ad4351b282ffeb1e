package parser

import "strings"

// Any "is forbidden:" with the API server's prefix and a reason that no other family knows.
var otherFamily = family{
	kind:     KindOther,
	clues:    []string{"forbidden"},
	openings: []string{"is forbidden:"},
	phrases:  authorizerPhrases,
	read:     readOther,
}

func readOther(r *reading) bool {
	p := objectBefore(r.Text, r.opening, "")
	if !p.fromKubernetes() {
		return false
	}
	r.adopt(p)
	r.Literal("is forbidden:")
	if r.Name != "" && r.takeEmptyReason() {
		return true
	}
	reason := r.takeReason()
	if r.Name != "" && isAuthorizersReason(reason) {
		r.becomeCreateCheck()
		r.Detail = readDetail(r.Kind, reason)
		return true
	}
	cutShort := len(r.Reason) < len("User x") || strings.HasPrefix(r.Reason, "...")
	return !cutShort && !strings.Contains(r.Reason, "failed calling webhook")
}
