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
	return c.widened(VariantClusterWide, inEveryNamespace, func(r Request) Request { return r.in("") })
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
