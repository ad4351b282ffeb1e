package parser

// ValidatingAdmissionPolicy 'p' with binding 'b' denied request: REASON
var admissionPolicyFamily = family{
	kind:     KindAdmissionPolicy,
	clues:    []string{" denied req", "ValidatingAdmissionPolicy '"},
	openings: []string{"ValidatingAdmissionPolicy"},
	read: func(r *reading) bool {
		r.Literal("ValidatingAdmissionPolicy")
		if !r.Value(&r.Policy, "denied request:") &&
			(!r.Value(&r.Policy, "with binding") || !r.Value(&r.Binding, "denied request:")) {
			return false
		}
		r.takePrefix()
		r.takeReason()
		return true
	},
}
