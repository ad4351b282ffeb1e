package risk

import (
	"slices"

	"github.com/rbactriage/rbactriage/internal/rbac"
)

// Pin says how firmly a permission is held to the name that was denied.
type Pin int

// The pins.
const (
	// Loose is dropped where names change between retries.
	Loose Pin = iota
	// Guarded stays unless the user asks, since every name is far worse than one.
	Guarded
	// Essential always stays, since the name is the right itself: a role to bind, a signer, an SCC.
	Essential
)

var (
	guardedSubresources = []string{"exec", "attach", "token"}
	essentialVerbs      = []string{"use", "bind", "escalate", "approve", "sign", "attest"}
)

// PinOf is the one list of what stays pinned.
func PinOf(r rbac.Request) Pin {
	switch {
	case r.Resource == "secrets", slices.Contains(guardedSubresources, r.Subresource), isImpersonation(r.Verb):
		return Guarded
	case slices.Contains(essentialVerbs, r.Verb):
		return Essential
	}
	return Loose
}
