package suggest

import (
	"github.com/rbactriage/rbactriage/internal/builtin"
	"github.com/rbactriage/rbactriage/parser"
)

func readOpaque(p *planner, x *problem) {
	p.assumeSubject(x)
	r := Request{User: x.User, Verb: x.Verb, Group: x.Group, Resource: x.Resource, Subresource: x.Subresource}
	if x.Lacks(parser.PartRequest) || r.Resource == "" || isGarbled(r.Group, r.Resource, r.Subresource) {
		x.need(needWholeMessage)
	}
	// A reflector watches what it has just listed, so a cluster-wide list shows the watch's scope.
	listsEverywhere := r.Verb == "watch" && x.facts.Namespace == "" && x.User != "" && p.holds(r.with("list", ""))
	if listsEverywhere {
		x.assume("it watches cluster-wide, where it may already list")
	}
	r.Namespace = x.needScope(listsEverywhere || p.scopeOf(r) == builtin.ClusterScoped)
	x.deny(r)
	x.explanation = "The API server refused the request, and the client did not print the reason."
	if r.Verb == "watch" {
		x.explanation = `The watch was denied. Older client-go prints that as "unknown (get …)", but get is only the HTTP method and granting it changes nothing.`
		// The list before it succeeded, so there is nothing to infer.
		x.Caller = ""
	}
}
