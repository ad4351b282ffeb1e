package suggest

import (
	"fmt"

	"github.com/rbactriage/rbactriage/internal/rbac"
)

// diagnosis is why a request was refused, with all that it takes to propose the fixes.
// Most are [advice], where no grant helps, or a [shortfall], where one does.
type diagnosis interface {
	// propose gives at least one fix, the recommended one first.
	propose(*planner) []proposal
}

// messageCauses rule out any grant from the message alone, so they hold even if part of it is missing.
// Here and in causes, one that does not apply returns nil, and the first that applies wins.
var messageCauses = []func(*planner, *refusal) diagnosis{
	wrongIdentity,
	externalAuthorizer,
	badRequest,
}

// causes explain whole requests, mostly from the evidence.
var causes = []func(*planner, *demand) diagnosis{
	alreadyAllowed,
	defaultRole,
	faultyRole,
	clusterWideWatch,
	wrongSubject,
	needsClusterBinding,
	wrongBindingNamespace,
	nearMiss,
	missingRole,
	defaultServiceAccount,
}

func (p *planner) diagnose(next problem) diagnosis {
	if next.advice != nil {
		return next.advice
	}
	for _, cause := range messageCauses {
		if found := cause(p, next.refusal); found != nil {
			return found
		}
	}
	if next.gap != nil {
		return next.gap
	}
	for _, cause := range causes {
		if found := cause(p, next.demand); found != nil {
			return found
		}
	}
	return missingRule(p, next.demand)
}

func missingRule(p *planner, d *demand) diagnosis {
	found := shortfall{demand: d, cause: CauseMissingRule, gist: d.explanation}
	if !found.gist.isSet() {
		found.gist = gistOf(noRole{d.id, p.grantScope(d)})
	}
	return found
}

type noRole struct {
	id    rbac.Identity
	scope scope
}

func (g noRole) String() string {
	return fmt.Sprintf("No role gives %s these permissions %s.", g.id, g.scope)
}
