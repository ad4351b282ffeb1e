package suggest

import (
	"github.com/rbactriage/rbactriage/internal/builtin"
	"github.com/rbactriage/rbactriage/parser"
)

// infer lists all that the caller of a denied request is known to need. Each case is proved by the end-to-end suite's controller.
func infer(x *problem, denied Request) []Grant {
	because := func(reason string, requests ...Request) []Grant {
		grants := asGrants(requests)
		for i := range grants {
			grants[i].Inferred = reason
		}
		return grants
	}
	switch x.Caller {
	case parser.CallerReflector:
		return because("an informer lists, then watches", denied.with("list", denied.Name), denied.with("watch", denied.Name))
	case parser.CallerEventRecorder:
		return because("an event recorder creates events, and patches those that repeat", denied.with("create", ""), denied.with("patch", ""))
	case parser.CallerLeaderElection:
		if x.Lock == "" || isPlaceholder(x.Lock) {
			return nil // Unpinned, get and update would reach every other component's lock.
		}
		return because("leader election gets, creates and renews its lock",
			denied.with("get", x.Lock), denied.with("update", x.Lock), denied.with("create", ""))
	}
	return nil
}

// readyRole is a default role that exists for just these denials.
type readyRole struct {
	builtin.Role
}

// readyRoleFor recognises the denials of a server that delegates authentication and authorization.
func (p *planner) readyRoleFor(x *problem) *readyRole {
	var name string
	r := x.denied[0]
	switch {
	case p.Exact || x.Kind != parser.KindRBAC || r.Subresource != "":
		return nil
	case r.Namespace == "kube-system" && r.Resource == "configmaps":
		name = "extension-apiserver-authentication-reader"
	case r.Namespace == "" && among(r.Resource, "tokenreviews", "subjectaccessreviews"):
		name = "system:auth-delegator"
	default:
		return nil
	}
	for _, role := range builtin.Roles() {
		// Where the message says that the role is missing, a binding to it would do nothing.
		if role.Name == name && anyAllows(role.Rules, r) && !mentionsRole(x.Reason, name) {
			return &readyRole{role}
		}
	}
	return nil
}

func (r *readyRole) kind() ObjectKind {
	if r.Namespace == "" {
		return KindClusterRole
	}
	return KindRole
}

func (r *readyRole) proposal(c proposal, x *problem) proposal {
	c.remedy, c.readyRole = RemedyBinding, r
	c.steps = append(c.steps, "Kubernetes has a role for this, "+objectName(r.kind(), r.Namespace, r.Name)+", so a binding is enough.")
	for _, rule := range r.Rules {
		for _, request := range requestsOf(rule, x.User, r.Namespace) {
			grant := Grant{Request: request}
			if request != x.denied[0] {
				grant.Inferred = "it is part of " + r.Name
			}
			c.grants = append(c.grants, grant)
		}
	}
	return c
}
