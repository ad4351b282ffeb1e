package suggest

import "fmt"

// correction is an edit to the role or binding at fault. It can grant far more than was denied,
// or take rights from someone else, so it is only ever an alternative, and says both.
type correction struct {
	edit          gist
	adds, removes fmt.Stringer
}

var nothing = say("nothing")

// correctable offers the edit in place, after the grant of the denied rule.
func (s shortfall) correctable(c correction) shortfall {
	s.steps = append(s.steps, step{text: c.edit.value})
	s.after = advice{{
		variant: VariantCorrect, cause: s.cause, remedy: RemedyChange, gist: orElse(inPlace{c.edit}), assumptions: s.assumptions,
		steps: []step{tell("That would add: %s.", c.adds), tell("It would remove: %s.", c.removes)},
	}}
	return s
}

// allOfRole is what a binding would give in a namespace.
func (h holding) allOfRole(namespace string) fmt.Stringer {
	return say("all of %s %s: %s", h.rolePlace(), scope(namespace), ruleList(h.rules()))
}

type inPlace struct{ edit gist }

func (g inPlace) String() string { return "Correct it in place. " + g.edit.value.String() }
