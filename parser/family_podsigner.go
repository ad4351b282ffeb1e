package parser

import "strings"

// A PodCertificateRequest's status is refused as invalid, and not with a 403:
//
//	spec.signerName: Forbidden: User "u" is not permitted to "sign" for signer "example.com/mine"
var podSignerFamily = family{
	kind:     KindSigner,
	clues:    []string{"is not permitted to", " for signer "},
	openings: []string{"User"},
	read:     readPodSigner,
}

func readPodSigner(r *reading) bool {
	r.Literal("User")
	if !r.Value(&r.User, "is not permitted to") {
		return false
	}
	userIsWrapped := r.CrossedBreak
	if !r.Value(&r.Verb, "for signer") {
		return false
	}
	if userIsWrapped && !strings.HasPrefix(r.User, "system:") {
		r.assume(TopicUserName, "")
	}
	if !r.podSigner() {
		r.Signer = ""
		r.lack(PartRequest)
	}
	r.sealed = r.Pos
	return true
}

// podSigner takes a name without quotes only if the message lost all of them.
func (r *reading) podSigner() bool {
	if r.QuoteDepth >= 0 {
		return r.Quoted(&r.Signer)
	}
	found := r.finalValue(&r.Signer, isSigner)
	return found && strings.Contains(r.Signer, "/")
}
