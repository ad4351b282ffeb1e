package suggest

var howToSupply = map[Need]step{
	NeedSubject:      tell("The message does not say who was denied: pass --subject NAMESPACE:ACCOUNT, or --subject USER."),
	NeedNamespace:    tell("The message does not say where: pass -n NAMESPACE, or -A if the request was cluster-wide."),
	NeedOwner:        tell("The message does not say what the owner is: pass --owner RESOURCE[.GROUP]."),
	NeedWholeMessage: tell("Part of the message is cut off or masked: pass all of it with -e."),
}

// propose says what is missing, and grants nothing.
func (g *gap) propose(*planner) []proposal {
	c := proposal{variant: VariantGrant, cause: CauseMissingRule, remedy: RemedyRole, gist: g.explanation, needs: g.needs}
	if !c.gist.isSet() {
		c.gist = gistOf(tooLittle{})
	}
	if len(g.known) > 0 && !g.lacks(NeedWholeMessage, NeedOwner) {
		c.steps = append(c.steps, tell("The fix is to give %s: %s.", g.id, ruleList(Rules(asGrants(g.known)))))
		if g.known[0].Namespace == "" && !g.lacks(NeedNamespace) {
			c.remedy = RemedyClusterRole
		}
	}
	for _, need := range g.needs {
		c.steps = append(c.steps, howToSupply[need].supplying(need))
	}
	c.steps = append(c.steps, g.steps...)

	var proposals []proposal
	if g.mistakes != nil {
		proposals = g.mistakes.correction(g.id)
	}
	proposals = append(proposals, c)
	for _, alternative := range g.alternatives {
		if len(alternative.grants) == 0 {
			alternative.cause = c.cause
			proposals = append(proposals, alternative)
		}
	}
	return proposals
}

type tooLittle struct{}

func (tooLittle) String() string {
	return "This is an RBAC denial, but too little of it is here to write a safe fix."
}
