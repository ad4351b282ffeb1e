package parser

// ValidatingAdmissionPolicy 'p' with binding 'b' denied request: REASON
var admissionPolicyFamily = family{
	kind:     KindAdmissionPolicy,
	clues:    []string{" denied req", "ValidatingAdmissionPolicy '"},
	openings: []string{"ValidatingAdmissionPolicy"},
	read: func(r *reading) bool {
		r.literal("ValidatingAdmissionPolicy")
		if !r.value(&r.Policy, "denied request:") &&
			(!r.value(&r.Policy, "with binding") || !r.value(&r.Binding, "denied request:")) {
			return false
		}
		r.takePrefix()
		r.Reason = r.prose(r.start)
		return true
	},
}
