package suggest

import "slices"

func alreadyAllowed(p *planner, x *problem) []proposal {
	all := func(allowed func(Request) bool) bool {
		return !slices.ContainsFunc(x.denied, func(r Request) bool { return !allowed(r) })
	}
	c := proposal{variant: VariantChange, cause: CauseAlreadyAllowed, remedy: RemedyNone}
	_, reviewed := p.evidence.Reviews[x.denied[0]]
	source := p.cluster
	switch {
	case (reviewed || !p.cluster.empty()) && all(p.holds):
		c.summary = "The cluster allows this now, so the error is old or from another cluster."
		c.steps = []string{"An informer recovers by itself, but may wait a minute before it retries."}
	case all(func(r Request) bool { return p.manifests.allowing(r) != nil }):
		source = p.manifests
		c.summary = "The manifests already allow this. Check that they are deployed, to this cluster and namespace."
		if reviewed {
			c.summary = "The manifests allow this, but the cluster does not. Deploy them."
		}
	default:
		if h := p.all.allowing(x.denied[0]); h != nil && h.binding.Origin == OriginPasted {
			x.steps = append(x.steps, "The pasted "+h.String()+" would allow this, so it is probably not what is deployed.")
		}
		return nil
	}
	if h := source.allowing(x.denied[0]); h != nil {
		c.steps = append(c.steps, "It is allowed by "+h.String()+", through "+h.roleName()+".")
	}
	return []proposal{c}
}
