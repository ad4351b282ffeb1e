package parser

import (
	"fmt"
	"strings"
)

// appendKey writes what makes this denial distinct from others. A finding's ID is its hash, so any change here changes IDs.
func (d *Denial) appendKey(key []byte) []byte {
	key = appendFields(key, string(d.Kind), d.User, d.Verb, d.Group, d.Resource, d.Subresource, d.nameInKey(), d.Namespace, d.Path)
	for _, part := range d.Missing {
		key = appendFields(key, string(part))
	}
	if d.User == "" {
		key = appendFields(key, d.Reporter) // The reporter is then the only clue to who was denied.
	}
	if d.Kind == KindRBAC {
		return key
	}
	key = appendFields(key, d.Webhook, d.Policy, d.Signer, d.Account, d.Owner.Group, d.Owner.Kind, d.Owner.Resource, d.Owner.UID)
	if d.Basis == BasisURL {
		key = appendFields(key, string(d.Basis))
	}
	if d.Mutating {
		key = appendFields(key, "mutating")
	}
	if d.Kind == KindPolicyParams {
		key = appendFields(key, d.Params.Group, d.Params.Kind)
	}
	for _, r := range d.Rules {
		key = fmt.Appendf(key, "%q", r)
	}
	if d.Kind == KindOwnerFinalizers || d.Kind == KindOwnerDelete {
		return key
	}
	return d.appendStableWords(key)
}

// nameInKey gives the names that vary between retries one stand-in.
func (d *Denial) nameInKey() string {
	const anyName = "\x01"
	switch {
	case d.Name == "" || !d.NameVaries():
		return d.Name
	case d.Kind == KindRBAC || d.Kind == KindSigner || d.Kind == KindOwnerFinalizers:
		return anyName
	default:
		return anyName + d.nameStem()
	}
}

// appendStableWords writes the reason without its usage figures and generated names, which change between retries.
func (d *Denial) appendStableWords(key []byte) []byte {
	for word := range strings.FieldsSeq(d.Reason) {
		switch {
		case d.Name != "" && strings.Contains(word, d.Name):
		case !hasDigit(word):
			key = appendFields(key, word)
		case d.hasFreeReason():
			key = appendFields(key, namesIn(word)...)
		}
	}
	return key
}

func appendFields(key []byte, fields ...string) []byte {
	for _, field := range fields {
		key = append(append(key, field...), 0)
	}
	return key
}
