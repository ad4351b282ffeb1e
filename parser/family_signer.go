package parser

// user not permitted to approve requests with signerName "example.com/mine"
var signerFamily = family{
	kind:     KindSigner,
	clues:    []string{"user not permitted to", "with signerName"},
	openings: []string{"user not permitted to"},
	read:     readSigner,
}

func readSigner(r *reading) bool {
	r.Literal("user not permitted to")
	if !r.Value(&r.Verb, "requests with signerName", "for signerName") {
		return false
	}
	r.takePrefix()
	if !r.finalValue(&r.Signer, isSigner) {
		r.lack(PartRequest)
	}
	return true
}
