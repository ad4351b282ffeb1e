package parser

// The three generations of pod security admission.
var (
	// violates PodSecurity "restricted:latest": CHECK (DETAIL), …
	podSecurityFamily = phrased(KindPodSecurity, func(r *reading) bool {
		r.takePrefix()
		r.Literal("violates PodSecurity")
		if !r.Quoted(&r.Policy) && !r.Word(&r.Policy, ": ") {
			return r.Resource != ""
		}
		if r.Literal(":") {
			r.takeReason()
		}
		return true
	}, "violates PodSecurity")

	sccFamily = phrased(KindSCC, wholeReason, "unable to validate against any security context constraint")

	pspFamily = phrased(KindPSP, wholeReason,
		"PodSecurityPolicy: unable to", "unable to validate against any pod security policy", "no providers available to validate pod request")
)
