package suggest

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
)

// mismatch is the set of a rule's fields that keep it from allowing a request.
type mismatch uint8

const (
	badVerb mismatch = 1 << iota
	badGroup
	badResource
	badName
)

func compareRule(rule *rbacv1.PolicyRule, r Request) (m mismatch) {
	if !listsOrWildcard(rule.Verbs, r.Verb) {
		m |= badVerb
	}
	if r.Path != "" {
		if !slices.ContainsFunc(rule.NonResourceURLs, func(url string) bool {
			return url == r.Path || strings.HasSuffix(url, "*") && strings.HasPrefix(r.Path, strings.TrimRight(url, "*"))
		}) {
			m |= badResource
		}
		return m
	}
	if !listsOrWildcard(rule.APIGroups, r.Group) {
		m |= badGroup
	}
	if !listsOrWildcard(rule.Resources, r.fullResource()) && (r.Subresource == "" || !slices.Contains(rule.Resources, "*/"+r.Subresource)) {
		m |= badResource
	}
	if len(rule.ResourceNames) > 0 && !slices.Contains(rule.ResourceNames, r.Name) {
		m |= badName
	}
	return m
}

func listsOrWildcard(values []string, value string) bool {
	for _, v := range values {
		if v == value || v == "*" {
			return true
		}
	}
	return false
}

func anyAllows(rules []rbacv1.PolicyRule, r Request) bool {
	for i := range rules {
		if compareRule(&rules[i], r) == 0 {
			return true
		}
	}
	return false
}
