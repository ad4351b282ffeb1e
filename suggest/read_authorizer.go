package suggest

import (
	"strings"

	"github.com/rbactriage/rbactriage/internal/risk"
	"github.com/rbactriage/rbactriage/parser"
)

func readAuthorizerDenial(r *reading) {
	if r.scopeIsLost() {
		if r.facts.hasScope() {
			r.Namespace = r.facts.Namespace
		} else {
			r.need(NeedNamespace)
		}
	}
	if r.Lacks(parser.PartRequest) || isGarbled(r.Verb, r.Group, r.Resource, r.Subresource) || isPlaceholder(r.Path) {
		r.need(NeedWholeMessage)
	}
	request := r.request()
	if r.Lacks(parser.PartName) && request.hasObject() {
		if request.pin() == risk.Guarded {
			r.need(NeedWholeMessage)
		} else {
			r.assume(parser.TopicOther, say("it needs every such object: the part of the message that names one is missing"))
		}
	}
	r.denyEachName(request)
}

func (r *refusal) scopeIsLost() bool {
	if r.Lacks(parser.PartScope) && r.Path == "" {
		return true
	}
	// An unexpanded template or variable is what the client really sent.
	return isPlaceholder(r.Namespace) && !strings.ContainsAny(r.Namespace, "{$")
}

// request is what the authorizer refused, without a user or a name.
func (r *refusal) request() Request {
	return Request{Verb: r.Verb, Group: r.Group, Resource: r.Resource, Subresource: r.Subresource, Namespace: r.Namespace, Path: r.Path}
}
