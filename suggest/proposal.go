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
	// brings are the permissions that advice in words would add. They are rated as grants are.
	brings []Request
	// receiver is who gets them, if that is not who was refused.
	receiver rbac.Identity
	// readyRole, if set, is a default role that holds exactly the grants.
	readyRole place
	fields    []Field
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
	c.gist, c.steps = c.asChosen, first.steps
	switch first.gist.value.(type) {
	case noRole, jobNeeds: // These say no more than the chosen gist does.
	default:
		c.steps = slices.Concat([]step{{text: first.gist.value}}, first.steps)
	}
	return c
}

func asGrants(requests []Request) []Grant {
	grants := make([]Grant, len(requests))
	for i, r := range requests {
		grants[i].Request = r
	}
	return grants
}
