package suggest

import (
	"fmt"
	"slices"

	"github.com/rbactriage/rbactriage/internal/rbac"
)

// unpinned offers a grant on every name, if any of it is pinned.
func (c proposal) unpinned() []proposal {
	return c.widened(VariantUnpinned, onEveryName, func(r Request) Request {
		if r.isForItsNamespace() {
			r = r.in("") // A Role reaches no Namespace but its own.
		}
		return r.named("")
	})
}

// clusterWide offers a grant in every namespace, if any of it is in one.
func (c proposal) clusterWide() []proposal {
	to := inEveryNamespace
	if c.variant == VariantUnpinned {
		to = everywhere
	}
	return c.widened(VariantClusterWide, to, func(r Request) Request { return r.in("") })
}

// clusterWideForm widens the first of a grant's pinned and unpinned forms, or the one that is preferred along with it.
func (p *planner) clusterWideForm(forms []proposal) []proposal {
	if !slices.Contains(p.Prefer, VariantClusterWide) {
		return forms[0].clusterWide()
	}
	return forms[p.choose(Choice{}, forms)].clusterWide()
}

// scopeBeforeNames lets cluster-wide outrank pinned and unpinned, since it takes their form too.
func scopeBeforeNames(preferred []Variant) []Variant {
	names := slices.IndexFunc(preferred, func(v Variant) bool { return v == VariantPinned || v == VariantUnpinned })
	if names < 0 || !slices.Contains(preferred, VariantClusterWide) {
		return preferred
	}
	return slices.Insert(slices.Clone(preferred), names, VariantClusterWide)
}

func (c proposal) widened(variant Variant, to reach, widen func(Request) Request) []proposal {
	if c.readyRole.name != "" || !slices.ContainsFunc(c.grants, func(g Grant) bool { return widen(g.Request) != g.Request }) {
		return nil
	}
	grants := slices.Clone(c.grants)
	for i := range grants {
		grants[i].Request = widen(grants[i].Request)
	}
	wider := c.asAlternative(variant, orElse(mayWiden{to}))
	wider.asChosen = gistOf(widenedTo{rbac.Identify(grants[0].User), to})
	return []proposal{wider.granting(grants)}
}

// reach is how far a grant is widened, and when that is called for.
type reach struct{ where, when string }

var (
	onEveryName      = reach{"on every name", "the names change"}
	inEveryNamespace = reach{"in every namespace", "it works in others too"}
	everywhere       = reach{"on every name in every namespace", "both vary"}
)

type mayWiden struct{ reach }

func (g mayWiden) String() string { return fmt.Sprintf("Allow it %s, if %s.", g.where, g.when) }

type widenedTo struct {
	id rbac.Identity
	reach
}

func (g widenedTo) String() string {
	return fmt.Sprintf("Give %s these permissions %s.", g.id, g.where)
}
