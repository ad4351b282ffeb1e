package suggest

import "fmt"

// correction is an edit to the role or binding at fault. It can grant far more than was denied,
// or take rights from someone else, so it is only ever an alternative, and says both.
type correction struct {
	edit          gist
	adds, removes fmt.Stringer
	// brings is what adds describes.
	brings []Request
}

var nothing = say("nothing")

// correctable offers the edit in place, after the grant of the denied rule.
func (s shortfall) correctable(c correction) shortfall {
	s.after = advice{{
		variant: VariantCorrect, cause: s.cause, remedy: RemedyChange, gist: orElse(inPlace{c.edit}), assumptions: s.assumptions,
		steps: []step{tell("That would add: %s.", c.adds), tell("It would remove: %s.", c.removes)}, brings: c.brings,
	}}
	return s
}

// rebinding is a correction that gives a user the whole of a holding's role in a namespace.
func (h holding) rebinding(edit gist, user, namespace string) correction {
	return correction{
		edit: edit, adds: say("all of %s %s: %s", h.rolePlace(), scope(namespace), ruleList(h.rules())), removes: nothing,
		brings: h.permissions(user, namespace),
	}
}

type inPlace struct{ edit gist }

func (g inPlace) String() string { return "Correct it in place. " + g.edit.value.String() }
