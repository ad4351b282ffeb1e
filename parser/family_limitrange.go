package parser

// maximum cpu usage per Container is 500m, but limit is 2
var limitRangeFamily = family{
	kind:     KindLimitRange,
	clues:    []string{"usage per Container", "usage per Pod is", "usage per PersistentVolumeClaim", "limit to request ratio"},
	openings: []string{"minimum", "maximum", "cpu max limit", "memory max limit", "ephemeral-storage max limit"},
	phrases: []string{
		"minimum ", "maximum ", "cpu usage", "memory usage", "storage usage",
		" usage per Container is ", " usage per Pod is ", " usage per PersistentVolumeClaim is ",
		", but limit is ", ", but request is ", ". No limit is specified", ". No request is specified",
	},
	read: readLimitRange,
}

func readLimitRange(r *reading) bool {
	afterResource := "max limit to request ratio per"
	if r.Literal("minimum", "maximum") {
		afterResource = "usage per"
	}
	var resource string
	if !r.Value(&resource, afterResource) {
		return false
	}
	if !r.Literal("Container", "Pod", "PersistentVolumeClaim") {
		return false
	}
	r.reasonFromOpening()
	r.sealed = r.Pos // The list's other entries are part of this denial.
	return true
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
	phrases:  []string{"spec.containers[", "spec.initContainers[", "].resources.requests: Invalid value: ", ": must be less than or equal to"},
	read:     readLimitDefault,
}

func readLimitDefault(r *reading) bool {
	p := objectBefore(r.Text, r.opening, "")
	if p.resource != "pods" || !r.followsControllersError(p.start) {
		return false
	}
	r.adopt(p)
	r.Literal("is invalid:")
	reason := r.takeReason()
	return reason.has("must be less than or equal to")
}

// followsControllersError recognises how the ReplicaSet and StatefulSet controllers introduce a pod that they could not create.
func (r *reading) followsControllersError(start int) bool {
	end := r.SkipSpaceBack(start)
	return r.LiteralStart(end, "Error creating:") >= 0 || r.LiteralStart(end, "failed error:") >= 0
}
