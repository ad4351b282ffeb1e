package suggest

import (
	"slices"

	"github.com/rbactriage/rbactriage/internal/builtin"
)

var howToSupply = map[Need]step{
	NeedSubject:      tell("The message does not say who was denied: pass --subject NAMESPACE:ACCOUNT, or --subject USER."),
	NeedNamespace:    tell("The message does not say where: pass -n NAMESPACE, or -A if the request was cluster-wide."),
	NeedOwner:        tell("The message does not say what the owner is: pass --owner RESOURCE[.GROUP]."),
	NeedWholeMessage: tell("Part of the message is cut off or masked: pass all of it with -e."),
}

// propose says what is missing, and grants nothing.
func (g *gap) propose(p *planner) []proposal {
	c := proposal{variant: VariantGrant, cause: CauseMissingRule, remedy: RemedyRole, gist: g.explanation, needs: g.needs}
	if !c.gist.isSet() {
		c.gist = gistOf(tooLittle{})
	}
	if len(g.known) > 0 && !g.lacks(NeedWholeMessage, NeedOwner) {
		c.steps = append(c.steps, tell("The fix is to give %s: %s.", g.id, ruleList(Rules(asGrants(g.known)))))
		c.brings = p.inSomeScope(g)
		if g.known[0].Namespace == "" && !g.lacks(NeedNamespace) {
			c.remedy = RemedyClusterRole
		}
	}
	for _, need := range g.needs {
		how, isParticular := g.supply[need]
		if !isParticular {
			how = howToSupply[need]
		}
		c.steps = append(c.steps, how.supplying(need))
	}
	c.steps = append(c.steps, g.steps...)

	var proposals []proposal
	if g.mistakes != nil {
		proposals = g.mistakes.correction(g.id)
	}
	proposals = append(proposals, c)
	for _, alternative := range g.alternatives {
		if len(alternative.grants) == 0 || g.lacksOnlyAName(alternative) {
			alternative.cause = c.cause
			proposals = append(proposals, alternative)
		}
	}
	return proposals
}

// lacksOnlyAName reports whether an alternative is whole although the finding is not: it is for every name.
func (g *gap) lacksOnlyAName(alternative proposal) bool {
	return alternative.variant == VariantUnpinned && slices.Equal(g.needs, []Need{NeedWholeMessage})
}

// someNamespace stands for one that is not known yet. The grant is rated again once it is.
const someNamespace = "some"

// inSomeScope keeps requests whose scope is missing from being rated as cluster-wide.
func (p *planner) inSomeScope(g *gap) []Request {
	requests := slices.Clone(g.known)
	for i, r := range requests {
		if g.lacks(NeedNamespace) && r.Path == "" && p.scopeOf(r) != builtin.ClusterScoped {
			requests[i].Namespace = someNamespace
		}
	}
	return requests
}

type tooLittle struct{}

func (tooLittle) String() string {
	return "This is an RBAC denial, but too little of it is here to write a safe fix."
}
