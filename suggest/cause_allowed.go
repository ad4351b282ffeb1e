package suggest

func alreadyAllowed(p *planner, d *demand) diagnosis {
	c := proposal{variant: VariantChange, cause: CauseAlreadyAllowed, remedy: RemedyNone}
	_, reviewed := p.evidence.Reviews[d.first]
	clusterIsKnown := reviewed || !p.cluster.empty()
	var allowing *holding
	isHeld := func(r Request) bool { return p.holdsFor(d, r) }
	switch {
	case clusterIsKnown && every(d.requests, isHeld):
		c.gist = gistOf(allowedByCluster{})
		if d.watches() {
			c.steps = []step{tell("An informer recovers by itself, but may wait a minute before it retries.")}
		}
		allowing = p.cluster.allowing(d.first)
	case every(d.requests, p.manifests.allows):
		c.gist = gistOf(allowedByManifests{clusterRefuses: reviewed})
		allowing = p.manifests.allowing(d.first)
	default:
		return nil
	}
	if allowing != nil {
		c.steps = append(c.steps, tell("It is allowed by %s, through %s.", allowing.bindingPlace(), allowing.rolePlace()))
	}
	return advice{c}
}

type allowedByCluster struct{}

func (allowedByCluster) String() string {
	return "The cluster allows this now, so the error is old or from another cluster."
}

type allowedByManifests struct{ clusterRefuses bool }

func (g allowedByManifests) String() string {
	if g.clusterRefuses {
		return "The manifests allow this, but the cluster does not. Deploy them."
	}
	return "The manifests already allow this. Check that they are deployed, to this cluster and namespace."
}
