package parser

// The three generations of pod security admission.
var (
	// violates PodSecurity "restricted:latest": CHECK (DETAIL), …
	podSecurityFamily = phrased(KindPodSecurity, readPodSecurity, "violates PodSecurity").knowing(podSecurityPhrases()...)

	// unable to validate against any security context constraint: [provider "anyuid": Forbidden: not usable by user or serviceaccount, …]
	sccFamily = phrased(KindSCC, wholeReason, "unable to validate against any security context constraint").
			knowing("constraint: [")

	// PodSecurityPolicy: unable to admit pod: []
	pspFamily = phrased(KindPSP, wholeReason,
		"PodSecurityPolicy: unable to", "unable to validate against any pod security policy", "no providers available to validate pod request").
		knowing("unable to admit pod: [", "unable to validate pod: [", "security policy: [")
)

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
