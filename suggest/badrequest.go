package suggest

import (
	"fmt"
	"slices"

	"github.com/rbactriage/rbactriage/internal/builtin"
	"github.com/rbactriage/rbactriage/parser"
)

// badRequest catches requests that would only get a 404 once allowed. Authorization comes before routing, so they get a 403 first.
func badRequest(p *planner, x *problem) []proposal {
	if x.Kind != parser.KindRBAC || slices.Contains(x.needs, needNamespace) || slices.Contains(x.needs, needWholeMessage) {
		return nil
	}
	r := x.denied[0]
	switch scope := p.claimedScopeOf(r); {
	case r.Verb == "" || r.Resource == "" && r.Path == "":
		return change(CauseBadRequest, "The request used an HTTP method or URL that Kubernetes maps to no verb or resource, so no rule can allow it.",
			"Correct the client's method and URL.")
	case r.Namespace != "" && !validNamespace(r.Namespace):
		return change(CauseBadRequest, fmt.Sprintf("No namespace can be called %q, so no Role can be created there.", r.Namespace),
			"Correct the namespace that the client sends. Look for an unexpanded template or variable, stray whitespace, or a list where one name belongs.")
	case scope == builtin.Namespaced && r.Namespace == "" && r.Verb != "list" && r.Verb != "watch":
		return change(CauseBadRequest, fmt.Sprintf("%s are namespaced, but the client sent no namespace. A grant would only turn this 403 into another error.", r.groupResource()),
			"Set metadata.namespace on the object, or the client's target namespace.")
	case scope == builtin.ClusterScoped && r.Namespace != "" && !among(r.Resource, "namespaces", "projects") && !among(r.Verb, "use", "bind"):
		return change(CauseBadRequest, fmt.Sprintf("%s are cluster-scoped, but the client asked for them in namespace %s. A grant would only turn this 403 into a 404.", r.groupResource(), r.Namespace),
			"Remove the namespace from the object or the client call.")
	}
	return nil
}
