package suggest

import (
	"fmt"
	"slices"

	"github.com/rbactriage/rbactriage/internal/rbac"
)

// proposal is one fix for one finding, before like fixes are merged.
type proposal struct {
	variant     Variant
	cause       Cause
	remedy      Remedy
	gist        gist
	steps       []step
	needs       []Need
	warnings    []fmt.Stringer
	assumptions []fmt.Stringer
	grants      []Grant
	// infersFromDenied says that the inferred grants are of no use without the denied ones.
	infersFromDenied bool
	// asChosen is set on another form of the first choice. It is the gist for when the user takes this form.
	asChosen gist
	// chosenSteps replace the first choice's steps then, if there are any.
	chosenSteps []step
	// brings are the permissions that advice in words would add. They are rated as grants are.
	brings []Request
	// receiver is who gets them, if that is not who was refused.
	receiver rbac.Identity
	// readyRole, if set, is a default role that holds exactly the grants.
	readyRole place
	fields    []Field
	origin    grantOrigin
	settings  []Setting
}

// advice is proposals that are complete as they stand, the recommended one first.
type advice []proposal

func (a advice) propose(*planner) []proposal { return a }

// change advises something other than a grant.
func change(cause Cause, g gist, steps ...step) advice {
	return advice{{variant: VariantChange, cause: cause, remedy: RemedyChange, gist: g, steps: steps}}
}

// granting gives the proposal these grants, and the remedy that fits their scope.
func (c proposal) granting(grants []Grant) proposal {
	c.grants, c.remedy = grants, RemedyRole
	if len(grants) > 0 && grants[0].Namespace == "" {
		c.remedy = RemedyClusterRole
	}
	return c
}

// asAlternative leaves out the steps, which the first choice has given.
func (c proposal) asAlternative(variant Variant, g gist) proposal {
	c.variant, c.gist, c.steps = variant, g, nil
	return c
}

// inPlaceOf gives a chosen form of a grant what was to be said with the first choice.
func (c proposal) inPlaceOf(first *proposal) proposal {
	if !c.asChosen.isSet() {
		return c
	}
	c.gist, c.steps = c.asChosen, c.chosenSteps
	if c.steps == nil {
		c.steps = slices.Concat(first.gistAsStep(), first.steps)
	}
	return c
}

// gistAsStep keeps a gist that another takes the place of, unless it only says to grant.
func (c *proposal) gistAsStep() []step {
	switch c.gist.value.(type) {
	case noRole, jobNeeds:
		return nil
	default:
		return []step{{text: c.gist.value}}
	}
}

// leadsWithAdvice reports whether the gist names something better than the grant.
func (g gist) leadsWithAdvice() bool {
	switch g.value.(type) {
	case valueGivesIt, skew, runsAsDefault:
		return true
	default:
		return false
	}
}

func asGrants(requests []Request) []Grant {
	grants := make([]Grant, len(requests))
	for i, r := range requests {
		grants[i].Request = r
	}
	return grants
}
