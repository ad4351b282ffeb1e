package parser

// The three generations of pod security admission.
var (
	// violates PodSecurity "restricted:latest": CHECK (DETAIL), …
	podSecurityFamily = phrased(KindPodSecurity, readPodSecurity, "violates PodSecurity").knowing(podSecurityPhrases()...)

	// unable to validate against any security context constraint: [provider "anyuid": Forbidden: not usable by user or serviceaccount, …]
	sccFamily = phrased(KindSCC, wholeReason, "unable to validate against any security context constraint").
			knowing("constraint: [")

	// PodSecurityPolicy: unable to admit pod: []
	pspFamily = phrased(KindPSP, readPSP,
		"PodSecurityPolicy: unable to", "unable to validate against any pod security policy", "no providers available to validate pod request").
		knowing("unable to admit pod: [", "unable to validate pod: [", "security policy: [")
)

// readPSP ends the reason at an empty list, whatever follows it on the line, such as a table's next cells.
func readPSP(r *reading) bool {
	isEmpty := r.Literal("PodSecurityPolicy: unable to admit pod: []", "PodSecurityPolicy: unable to validate pod: []",
		"unable to validate against any pod security policy: []")
	if !isEmpty {
		return wholeReason(r)
	}
	r.takePrefix()
	r.setReason(reasonText(r.Plain[r.opening:r.Pos]))
	return true
}

func readPodSecurity(r *reading) bool {
	r.takePrefix()
	r.Literal("violates PodSecurity")
	if !r.podSecurityLevel() {
		return r.Resource != "" // Only a prefix shows that this is a message cut off, and not prose.
	}
	if r.Literal(":") {
		r.takeReason()
	}
	return true
}

func (r *reading) podSecurityLevel() bool {
	if r.Quoted(&r.Policy) {
		return true
	}
	return r.Word(&r.Policy, ": ")
}
