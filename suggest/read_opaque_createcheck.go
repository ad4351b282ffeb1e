package suggest

import (
	"fmt"

	"github.com/rbactriage/rbactriage/parser"
)

// readCreateCheck reads `pods "web" is forbidden: `, which gives no reason.
func (r *reading) readCreateCheck() {
	isPod := r.Group == "" && r.Resource == "pods"
	if isPod && r.Subresource == "" && r.Basis != parser.BasisApply {
		r.nameBothReadings()
		return
	}
	r.readUndecoded()
	switch {
	case r.Subresource != "":
		r.explanation = gistOf(websocketCheck{r.Subresource})
	case r.Lacks(parser.PartRequest):
		r.explanation = gistOf(applyOrCut{})
		r.needAnotherMessage(tell("Pass the whole message with -e. If it really ends there, pass its audit entry, or the response's body as kubectl -v=8 prints it."))
	}
}

func (r *reading) nameBothReadings() {
	r.explanation = gistOf(streamOrApply{r.Lacks(parser.PartRequest)})
	r.needAnotherMessage(tell("To settle it, pass the request's audit entry with -e, or this message with the request's URL on the same line."))
	r.steps = []step{
		tell("If the client ran exec, attach or port-forward, its URL ends in that word, and it needs create on pods/exec, pods/attach or pods/portforward for this pod."),
		tell("If it ran a server-side apply, it sent a PATCH, and it needs create on pods."),
	}
}

type websocketCheck struct{ subresource string }

func (g websocketCheck) String() string {
	return fmt.Sprintf("From Kubernetes 1.35, pods/%s over a websocket needs create as well as get. That second check gives no reason when it refuses.", g.subresource)
}

type applyOrCut struct{}

func (applyOrCut) String() string {
	return "This refusal has no reason. Either it was cut off, or it is a server-side apply of a new object before Kubernetes 1.32, which needs create as well as patch."
}

type streamOrApply struct{ mayBeCut bool }

func (g streamOrApply) String() string {
	const both = "This refusal has no reason. It is either an exec, attach or port-forward over a websocket on Kubernetes 1.35 or later, or a server-side apply of a new pod before 1.32."
	if g.mayBeCut {
		return both + " It may also be a longer message that was cut off."
	}
	return both
}
