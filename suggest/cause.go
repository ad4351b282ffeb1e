package suggest

import "fmt"

// proposal is one fix for one finding, before like fixes are merged.
type proposal struct {
	variant                             Variant
	cause                               Cause
	remedy                              Remedy
	summary                             string
	steps, needs, warnings, assumptions []string
	grants                              []Grant
	// readyRole, if set, is a default role that holds exactly the grants.
	readyRole *readyRole
	fields    []Field
}

// causes are tried in order. One that does not apply returns nil; otherwise its first proposal is the recommended one.
var causes = []func(*planner, *problem) []proposal{
	notRBAC,
	wrongIdentity,
	externalAuthorizer,
	badRequest,
	faultyRole,
	incomplete,
	alreadyAllowed,
	clusterWideWatch,
	wrongSubject,
	needsClusterBinding,
	wrongBindingNamespace,
	nearMiss,
	missingRole,
	defaultServiceAccount,
}

func (p *planner) propose(x *problem) []proposal {
	for _, cause := range causes {
		if proposals := cause(p, x); proposals != nil {
			return proposals
		}
	}
	return missingRule(p, x)
}

func missingRule(p *planner, x *problem) []proposal {
	summary := x.explanation
	if summary == "" {
		summary = fmt.Sprintf("No role gives %s these permissions %s.", x.id, where(x.denied[0].Namespace))
	}
	return p.grant(x, proposal{cause: CauseMissingRule, summary: summary})
}

// change proposes something other than a grant.
func change(cause Cause, summary string, steps ...string) []proposal {
	return []proposal{{variant: VariantChange, cause: cause, remedy: RemedyChange, summary: summary, steps: steps}}
}
