package suggest

import "slices"

// widenings offers a grant on every name, and in every namespace, wherever that is more than it gives.
func (c proposal) widenings(canUnpin bool) []proposal {
	var wider []proposal
	if canUnpin {
		wider = c.widened(VariantUnpinned, orElse(onEveryName{}), func(r Request) Request {
			if r.isForItsNamespace() {
				r = r.in("") // A Role reaches no Namespace but its own.
			}
			return r.named("")
		})
	}
	return append(wider, c.widened(VariantClusterWide, orElse(inEveryNamespace{}), func(r Request) Request { return r.in("") })...)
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
	return "Allow it in every namespace, if it works in ones that cannot be listed beforehand."
}
