package suggest

import (
	"cmp"
	"fmt"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/rbactriage/rbactriage/internal/builtin"
	"github.com/rbactriage/rbactriage/parser"
)

func readEscalation(p *planner, x *problem) {
	p.assumeSubject(x)
	namespace := x.needScope(strings.HasPrefix(x.Resource, "cluster"))
	id, written := identify(x.User), strings.TrimSpace(cmp.Or(strings.TrimSuffix(x.Resource, "s"), "a role")+" "+x.Name)
	bypass := Request{User: x.User, Verb: "escalate", Group: rbacv1.GroupName, Resource: x.Resource, Namespace: namespace}
	if strings.Contains(x.Reason, "aggregationRule") {
		x.explanation = fmt.Sprintf("An aggregated ClusterRole can gather any permission, so only a holder of escalate may write one. Better, have an administrator create %s.", written)
		bypass.Resource = "clusterroles"
		x.denied = []Request{bypass}
		return
	}
	x.explanation = fmt.Sprintf("%s writes %s, which grants permissions that it does not hold itself. Kubernetes allows that once it holds them.", id, written)
	if x.Lacks(parser.PartRequest) {
		x.need(needWholeMessage)
	}
	var mistakes []string
	for _, rule := range x.Rules {
		for _, r := range requestsOf(rbacv1.PolicyRule(rule), x.User, namespace) {
			if isPlaceholder(r.Verb) || isPlaceholder(r.Group) || isPlaceholder(r.fullResource()) || isPlaceholder(r.Name) || isPlaceholder(r.Path) ||
				r.Verb == "" || r.Resource+r.Path == "" {
				x.need(needWholeMessage)
			}
			x.denied = append(x.denied, r)
			mistakes = appendNew(mistakes, p.mistakeIn(r)...)
		}
	}
	if len(mistakes) > 0 {
		x.correction = &change(CauseMisspelledRule, fmt.Sprintf("%s has rules that can only be mistakes. Nobody holds those, so %s may not grant them: correct the role.", written, id), mistakes...)[0]
	}
	x.alternatives = bypassFor(x, bypass)
}

// bypassFor offers the verb that turns the check off for the object being written.
func bypassFor(x *problem, r Request) []proposal {
	c := proposal{variant: VariantBypass}
	switch r.Resource {
	case "roles", "clusterroles":
		// A POST is authorized without a name, so escalate cannot be pinned.
		c.summary, c.grants = "Or give it escalate, which lets it write any rule into any such role.", asGrants([]Request{r})
	case "rolebindings", "clusterrolebindings":
		c.summary = "Or give it bind, which lets it bind any role. The message does not name the role, so add resourceNames yourself."
		r.Verb, r.Resource = "bind", "clusterroles"
		if c.grants = asGrants([]Request{r}); x.Resource == "rolebindings" {
			r.Resource = "roles"
			c.grants = append(c.grants, Grant{Request: r})
		}
	default:
		return nil
	}
	return []proposal{granting(c, c.grants)}
}

// mistakeIn says why no request could ever need this permission.
func (p *planner) mistakeIn(r Request) []string {
	if r.Path != "" {
		return nil
	}
	for _, verb := range builtin.Verbs {
		if misspellsVerb(r.Verb, verb) && r.Verb != "*" && r.Verb != "edit" {
			return []string{fmt.Sprintf("%q is not a verb. Write %q, or remove it.", r.Verb, verb)}
		}
	}
	meant, ok := p.meantKind(r)
	if !ok {
		return nil
	}
	return []string{fmt.Sprintf("API group %q has no %s. Write resource %q in group %q, or remove it.", r.Group, r.Resource, meant.Resource, meant.Group)}
}

// faultyRole puts correcting a role that an escalation tripped over before any grant.
func faultyRole(p *planner, x *problem) []proposal {
	if x.correction == nil {
		return nil
	}
	rest := incomplete(p, x)
	if rest == nil {
		if allowed := alreadyAllowed(p, x); allowed != nil {
			return allowed
		}
		rest = p.grant(x, proposal{cause: x.correction.cause, summary: "Or, if the role cannot be changed, let it hold the rules as written."})
	}
	return append([]proposal{*x.correction}, rest...)
}
