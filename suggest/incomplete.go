package suggest

import (
	"fmt"
	"slices"
)

var howToSupply = map[string]string{
	needSubject:      "The message does not say who was denied: pass --subject NAMESPACE:ACCOUNT, or --subject USER.",
	needNamespace:    "The message does not say where: pass -n NAMESPACE, or -A if the request was cluster-wide.",
	needOwner:        "The message does not say what the owner is: pass --owner RESOURCE[.GROUP].",
	needWholeMessage: "Part of the message is cut off or masked: pass all of it with -e.",
}

// incomplete stops a finding that lacks a fact from becoming a grant.
func incomplete(_ *planner, x *problem) []proposal {
	if len(x.needs) == 0 {
		return nil
	}
	c := proposal{variant: VariantGrant, cause: CauseMissingRule, remedy: RemedyRole, summary: x.explanation, needs: x.needs}
	if c.summary == "" {
		c.summary = "This is an RBAC denial, but too little of it is here to write a safe fix."
	}
	if len(x.denied) > 0 && !slices.Contains(x.needs, needWholeMessage) && !slices.Contains(x.needs, needOwner) {
		c.steps = append(c.steps, fmt.Sprintf("The fix is to give %s: %s.", x.id, describeRules(Rules(asGrants(x.denied))...)))
		if x.denied[0].Namespace == "" && !slices.Contains(x.needs, needNamespace) {
			c.remedy = RemedyClusterRole
		}
	}
	for _, flag := range x.needs {
		c.steps = append(c.steps, howToSupply[flag])
	}
	c.steps = append(c.steps, x.steps...)
	proposals := []proposal{c}
	for _, alternative := range x.alternatives {
		if alternative.cause = c.cause; len(alternative.grants) == 0 {
			proposals = append(proposals, alternative)
		}
	}
	return proposals
}

func asGrants(requests []Request) []Grant {
	grants := make([]Grant, len(requests))
	for i, r := range requests {
		grants[i].Request = r
	}
	return grants
}
