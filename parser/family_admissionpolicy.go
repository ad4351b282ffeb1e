package parser

// ValidatingAdmissionPolicy 'p' with binding 'b' denied request: REASON
var admissionPolicyFamily = family{
	kind:     KindAdmissionPolicy,
	clues:    []string{" denied req", "ValidatingAdmissionPolicy '"},
	openings: []string{"ValidatingAdmissionPolicy"},
	read:     readAdmissionPolicy,
}

func readAdmissionPolicy(r *reading) bool {
	r.Literal("ValidatingAdmissionPolicy")
	if !r.policyAndBinding() {
		return false
	}
	r.takePrefix()
	r.takeReason()
	return true
}

// policyAndBinding allows for the messages that name no binding.
func (r *reading) policyAndBinding() bool {
	if r.Value(&r.Policy, "denied request:") {
		return true
	}
	if !r.Value(&r.Policy, "with binding") {
		return false
	}
	return r.Value(&r.Binding, "denied request:")
}
