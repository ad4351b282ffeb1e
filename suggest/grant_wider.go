package suggest

import "slices"

// unpinned offers a grant on every name, if any of it is pinned.
func (c proposal) unpinned() []proposal {
	return c.widened(VariantUnpinned, orElse(onEveryName{}), func(r Request) Request {
		if r.isForItsNamespace() {
			r = r.in("") // A Role reaches no Namespace but its own.
		}
		return r.named("")
	})
}

// clusterWide offers a grant in every namespace, if any of it is in one.
func (c proposal) clusterWide() []proposal {
	return c.widened(VariantClusterWide, orElse(inEveryNamespace{}), func(r Request) Request { return r.in("") })
}

func (c proposal) widened(variant Variant, g gist, widen func(Request) Request) []proposal {
	if c.readyRole.name != "" || !slices.ContainsFunc(c.grants, func(g Grant) bool { return widen(g.Request) != g.Request }) {
		return nil
	}
	grants := slices.Clone(c.grants)
	for i := range grants {
		grants[i].Request = widen(grants[i].Request)
	}
	return []proposal{c.asAlternative(variant, g).granting(grants)}
}

type onEveryName struct{}

func (onEveryName) String() string { return "Allow it on every name, if the names change." }

type inEveryNamespace struct{}

func (inEveryNamespace) String() string {
	return "Allow it in every namespace, if it works in others too."
}
