package parser

import "slices"

// family is one form of message. To add one, write it in a file of its own and list it below.
type family struct {
	kind Kind
	// clues are what the finder searches raw bytes for, so a quote in one matches only at that level of escaping.
	// Each has at least 9 bytes, and 18 if it is to survive a line break.
	clues []string
	// openings are where read starts in the unwrapped text.
	openings []string
	// phrases are fixed words of the reason. Free text ends with its line, unless the break falls inside one of these.
	phrases []string
	// read consumes the message from the opening on, and reports whether it is one.
	read func(*reading) bool
}

// families is in order of precedence.
var families = []family{
	authorizerFamily,
	kubeletFamily,
	rbacDenyFamily,
	escalationFamily,
	oldEscalationFamily,
	aggregationFamily,
	ownerFinalizersFamily,
	ownerDeleteFamily,
	ownerKindFamily,
	ownerEventFamily,
	ownerRuntimeFamily,
	ownerTableFamily,
	signerFamily,
	podSignerFamily,
	policyParamsFamily,
	podSecurityFamily,
	sccFamily,
	pspFamily,
	webhookFamily,
	admissionPolicyFamily,
	mutatingPolicyFamily,
	quotaFamily,
	limitRangeFamily,
	limitDefaultFamily,
	terminatingFamily,
	missingAccountFamily,
	nodeRestrictionFamily,
	opaqueFamily,
	urlFirstFamily,
	statusFirstFamily,
	unauthenticatedFamily,
	authorizerFragmentFamily,
	otherFamily,
}

// phrased makes a family whose openings are long enough to be its clues.
func phrased(kind Kind, read func(*reading) bool, openings ...string) family {
	return family{kind: kind, clues: openings, openings: openings, phrases: openings, read: read}
}

// knowing returns the family with more phrases.
func (f family) knowing(phrases ...string) family {
	f.phrases = slices.Concat(f.phrases, phrases)
	return f
}

// wholeReason reads a message that has no fields beyond its prefix.
func wholeReason(r *reading) bool {
	r.reasonFromOpening()
	return true
}
