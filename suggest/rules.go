package suggest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/rbactriage/rbactriage/internal/builtin"
)

// Rules merges grants of one scope into as few rules as it can without allowing
// anything more. Two rules merge only when they differ in one field alone.
func Rules(grants []Grant) []rbacv1.PolicyRule {
	verbs := map[Request][]string{}
	granted := map[Request]bool{}
	for _, g := range grants {
		granted[g.Request] = true
	}
	for r := range granted {
		if r.Name == "" || !granted[r.with(r.Verb, "")] {
			target := r.with("", r.Name)
			verbs[target] = append(verbs[target], r.Verb)
		}
	}
	var rules []rbacv1.PolicyRule
	for _, target := range slices.SortedFunc(maps.Keys(verbs), compareTargets) {
		rule := rbacv1.PolicyRule{Verbs: slices.SortedFunc(slices.Values(verbs[target]), compareVerbs)}
		if target.Path != "" {
			rule.NonResourceURLs = []string{target.Path}
		} else {
			rule.APIGroups, rule.Resources = []string{target.Group}, []string{target.fullResource()}
		}
		if target.Name != "" {
			rule.ResourceNames = []string{target.Name}
		}
		rules = append(rules, rule)
	}
	rules = mergeBy(rules, func(r *rbacv1.PolicyRule) *[]string { return &r.ResourceNames })
	rules = mergeBy(rules, func(r *rbacv1.PolicyRule) *[]string { return &r.Resources })
	return mergeBy(rules, func(r *rbacv1.PolicyRule) *[]string { return &r.NonResourceURLs })
}

// mergeBy joins rules that have values in one field and are the same in all others.
func mergeBy(rules []rbacv1.PolicyRule, field func(*rbacv1.PolicyRule) *[]string) []rbacv1.PolicyRule {
	var merged []rbacv1.PolicyRule
	position := map[string]int{}
	for _, rule := range rules {
		values := *field(&rule)
		if len(values) > 0 {
			rest := rule
			*field(&rest) = nil
			key := ruleKey(rest)
			if at, seen := position[key]; seen {
				*field(&merged[at]) = append(*field(&merged[at]), values...)
				continue
			}
			position[key] = len(merged)
		}
		merged = append(merged, rule)
	}
	return merged
}

func ruleKey(rule rbacv1.PolicyRule) string {
	var key strings.Builder
	for _, values := range [][]string{rule.Verbs, rule.APIGroups, rule.Resources, rule.ResourceNames, rule.NonResourceURLs} {
		for _, value := range values {
			key.WriteString(value + "\x00")
		}
		key.WriteByte(1)
	}
	return key.String()
}

func compareTargets(a, b Request) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Group, b.Group), cmp.Compare(a.Resource, b.Resource),
		cmp.Compare(a.Subresource, b.Subresource), cmp.Compare(a.Name, b.Name))
}

// compareVerbs gives the customary order: reads, then writes, then the rest.
func compareVerbs(a, b string) int {
	return cmp.Or(cmp.Compare(uint(slices.Index(builtin.Verbs, a)), uint(slices.Index(builtin.Verbs, b))), cmp.Compare(a, b))
}

// requestsOf lists each single permission in a rule.
func requestsOf(rule rbacv1.PolicyRule, user, namespace string) []Request {
	var all []Request
	names := rule.ResourceNames
	if len(names) == 0 {
		names = []string{""}
	}
	for _, verb := range rule.Verbs {
		for _, path := range rule.NonResourceURLs {
			all = append(all, Request{User: user, Verb: verb, Path: path})
		}
		for _, group := range rule.APIGroups {
			for _, full := range rule.Resources {
				resource, sub, _ := strings.Cut(full, "/")
				for _, name := range names {
					all = append(all, Request{User: user, Verb: verb, Group: group, Resource: resource, Subresource: sub, Name: name, Namespace: namespace})
				}
			}
		}
	}
	return all
}

// describeRules says in a line what rules allow.
func describeRules(rules ...rbacv1.PolicyRule) string {
	var parts []string
	for _, rule := range rules {
		text := strings.Join(rule.Verbs, ", ") + " on " + strings.Join(slices.Concat(rule.Resources, rule.NonResourceURLs), ", ")
		if groups := strings.Join(rule.APIGroups, ", "); groups != "" {
			text += " (" + groups + ")"
		}
		if len(rule.ResourceNames) > 0 {
			text += " named " + strings.Join(rule.ResourceNames, ", ")
		}
		parts = append(parts, text)
	}
	return listed(parts, "; ")
}
