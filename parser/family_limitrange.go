package parser

// maximum cpu usage per Container is 500m, but limit is 2
var limitRangeFamily = family{
	kind:     KindLimitRange,
	clues:    []string{"usage per Container", "usage per Pod is", "usage per PersistentVolumeClaim", "limit to request ratio"},
	openings: []string{"minimum", "maximum", "cpu max limit", "memory max limit", "ephemeral-storage max limit"},
	read: func(r *reading) bool {
		var resource string
		if r.Literal("minimum", "maximum") {
			if !r.Value(&resource, "usage per") {
				return false
			}
		} else if !r.Value(&resource, "max limit to request ratio per") {
			return false
		}
		if !r.Literal("Container", "Pod", "PersistentVolumeClaim") {
			return false
		}
		r.reasonFromOpening()
		r.sealed = r.Pos // The list's other entries are part of this denial.
		return true
	},
}

// A request above a limit that the pod never set, because a LimitRange supplied it:
//
//	Error creating: Pod "p" is invalid: spec.containers[0].resources.requests: Invalid value: "2": must be less than or equal to cpu limit of 500m
//
// A controller's template has passed validation, so in its pods only a default can cause this. Elsewhere it is plain field validation.
var limitDefaultFamily = family{
	kind:     KindLimitRange,
	clues:    []string{"resources.requests: Invalid value"},
	openings: []string{"is invalid:"},
	read: func(r *reading) bool {
		p := objectBefore(r.Text, r.opening, "")
		before := r.SkipSpaceBack(p.start)
		if p.resource != "pods" || r.LiteralStart(before, "Error creating:") < 0 && r.LiteralStart(before, "failed error:") < 0 {
			return false
		}
		r.adopt(p)
		r.Literal("is invalid:")
		reason := r.takeReason()
		return reason.has("must be less than or equal to")
	},
}
