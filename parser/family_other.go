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
	reason := r.takeReason()
	if r.isApplyRefusal(reason) {
		r.Kind, r.Verb = KindOpaque, "create"
		r.Detail = readDetail(r.Kind, reason)
		return true
	}
	cutShort := len(r.Reason) < len("User x") || strings.HasPrefix(r.Reason, "...")
	return !cutShort && !strings.Contains(r.Reason, "failed calling webhook")
}

// isApplyRefusal recognises the create check of a server-side apply, which before 1.32 gave only the authorizer's reason, if any:
//
//	services "web" is forbidden: RBAC: role.rbac.authorization.k8s.io "r" not found
//	"error":"services \"web\" is forbidden: "
func (r *reading) isApplyRefusal(reason reasonText) bool {
	if r.Name == "" {
		return false
	}
	if reason == "" {
		return r.At(r.SkipSpace(r.Pos)) == '"'
	}
	return reason.startsWith("RBAC: ")
}
