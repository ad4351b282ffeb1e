package suggest

import (
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/rbactriage/rbactriage/internal/builtin"
)

// fault is one field of a rule that nearly allows a request.
type fault struct {
	cause          Cause
	problem, field string
	// was and want are the field's values. The rule with want allows the request.
	was, want []string
}

var nearMissOrder = []Cause{CauseWrongGroup, CauseMisspelledRule, CauseMissingSubresource, CauseNameRestricted}

// nearMiss finds a rule of the subject's that is wrong in one field.
func nearMiss(p *planner, x *problem) []proposal {
	r := x.denied[0]
	var best fault
	var in holding
	var at int
	for _, h := range p.all.reaching(r) {
		if h.role == nil || r.Path != "" {
			continue
		}
		rules := h.rules()
		for i := range rules {
			if f := p.faultIn(&rules[i], r); f.cause != "" && (best.cause == "" || slices.Index(nearMissOrder, f.cause) < slices.Index(nearMissOrder, best.cause)) {
				best, in, at = f, h, i
			}
		}
	}
	if best.cause == "" {
		return nil
	}
	rule := in.rules()[at]
	without := func(values, others []string) []string {
		return slices.DeleteFunc(slices.Clone(values), func(v string) bool { return slices.Contains(others, v) })
	}
	adds, removes := describeRules(best.applied(rule, without(best.want, best.was))), "nothing"
	if gone := without(best.was, best.want); len(gone) > 0 && len(best.want) > 0 {
		removes = describeRules(best.applied(rule, gone))
	}
	c := proposal{cause: best.cause, summary: fmt.Sprintf("Rule %d of %s nearly allows %s, but %s.", at+1, in.roleName(), r.with(r.Verb, ""), best.problem)}
	if in.role.isManaged() {
		c.steps = []string{"Kubernetes maintains that role, so leave it as it is."}
		return p.grant(x, c)
	}
	edit := fmt.Sprintf("It has %s: %s; it should be %s: %s.", best.field, flowList(best.was), best.field, flowList(best.want))
	return p.withCorrection(x, c, edit, adds+", for everyone bound to that role", removes)
}

func (f fault) applied(rule rbacv1.PolicyRule, values []string) rbacv1.PolicyRule {
	*map[string]*[]string{"verbs": &rule.Verbs, "apiGroups": &rule.APIGroups, "resources": &rule.Resources, "resourceNames": &rule.ResourceNames}[f.field] = values
	return rule
}

func (p *planner) faultIn(rule *rbacv1.PolicyRule, r Request) fault {
	replaced := func(values []string, i int, value string) []string {
		return slices.Replace(slices.Clone(values), i, i+1, value)
	}
	added := func(values []string, value string) []string { return append(slices.Clone(values), value) }
	switch compareRule(rule, r) {
	case badGroup:
		// A rule for every resource of another group says nothing about this one.
		if slices.Contains(rule.Resources, r.fullResource()) {
			want := added(rule.APIGroups, r.Group)
			if len(rule.Resources) == 1 && len(rule.APIGroups) == 1 {
				want = []string{r.Group}
			}
			return fault{CauseWrongGroup, fmt.Sprintf("%s are in API group %q", r.Resource, r.Group), "apiGroups", rule.APIGroups, want}
		}
	case badVerb:
		if i := slices.IndexFunc(rule.Verbs, func(verb string) bool { return misspellsVerb(verb, r.Verb) }); i >= 0 {
			return fault{CauseMisspelledRule, fmt.Sprintf("%q is not a verb", rule.Verbs[i]), "verbs", rule.Verbs, replaced(rule.Verbs, i, r.Verb)}
		}
	case badResource:
		if i := slices.IndexFunc(rule.Resources, func(written string) bool { return p.misspellsResource(written, r) }); i >= 0 {
			return fault{CauseMisspelledRule, fmt.Sprintf("%q is not how rules spell %s", rule.Resources[i], r.fullResource()), "resources", rule.Resources, replaced(rule.Resources, i, r.fullResource())}
		}
		if r.Subresource != "" && (slices.Contains(rule.Resources, r.Resource) || slices.Contains(rule.Resources, r.Resource+"/*")) {
			return fault{CauseMissingSubresource, "a subresource must be listed by its own name", "resources", rule.Resources, added(rule.Resources, r.fullResource())}
		}
	case badName:
		if r.Name == "" {
			return fault{CauseNameRestricted, "it is limited to names, and this request has none", "resourceNames", rule.ResourceNames, nil}
		}
		return fault{CauseNameRestricted, "it is limited to other names", "resourceNames", rule.ResourceNames, added(rule.ResourceNames, r.Name)}
	}
	return fault{}
}

// verbMistakes are words that people write for verbs.
var verbMistakes = map[string][]string{
	"put": {"update"}, "post": {"create"}, "read": {"get", "list", "watch"}, "write": {"create", "update", "patch"},
	"edit": {"update", "patch"}, "remove": {"delete"}, "describe": {"get"}, "apply": {"patch"}, "exec": {"create"}, "all": builtin.Verbs,
}

func misspellsVerb(written, verb string) bool {
	return !slices.Contains(builtin.Verbs, written) && (slices.Contains(verbMistakes[strings.ToLower(written)], verb) || resembles(written, verb))
}

func (p *planner) misspellsResource(written string, r Request) bool {
	resource, sub, _ := strings.Cut(written, "/")
	if resource == r.Resource {
		return sub != "" && sub != "*" && r.Subresource != "" && resembles(sub, r.Subresource)
	}
	other := Request{Group: r.Group, Resource: resource}
	if sub != r.Subresource || p.claimedScopeOf(other) != builtin.UnknownScope {
		return false
	}
	plural, _ := builtin.Plural(r.Group, resource)
	return plural == r.Resource || resource == r.groupResource() || resembles(resource, r.Resource)
}

// resembles accepts another letter case, an unsplit list, and one slip of the hand.
func resembles(written, right string) bool {
	a, b := strings.ToLower(written), right
	if strings.ContainsAny(a, ", ") {
		return slices.Contains(strings.FieldsFunc(a, func(r rune) bool { return r == ',' || r == ' ' }), b)
	}
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}
