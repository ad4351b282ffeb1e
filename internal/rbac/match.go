package rbac

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
)

// Mismatch is the set of a rule's fields that keep it from allowing a request.
type Mismatch uint8

// The fields. A rule's URLs count as its resources.
const (
	BadVerb Mismatch = 1 << iota
	BadGroup
	BadResource
	BadName
)

// Compare evaluates one rule as the API server does. The scope is its binding's business.
func Compare(rule *rbacv1.PolicyRule, r Request) Mismatch {
	var m Mismatch
	if !listsOrWildcard(rule.Verbs, r.Verb) {
		m |= BadVerb
	}
	if r.Path != "" {
		if !coversPath(rule.NonResourceURLs, r.Path) {
			m |= BadResource
		}
		return m
	}
	if !listsOrWildcard(rule.APIGroups, r.Group) {
		m |= BadGroup
	}
	if !coversResource(rule.Resources, r) {
		m |= BadResource
	}
	if len(rule.ResourceNames) > 0 && !slices.Contains(rule.ResourceNames, r.Name) {
		m |= BadName
	}
	return m
}

// Allows reports whether any of the rules allows a request.
func Allows(rules []rbacv1.PolicyRule, r Request) bool {
	for i := range rules {
		if Compare(&rules[i], r) == 0 {
			return true
		}
	}
	return false
}

func coversPath(urls []string, path string) bool {
	return slices.ContainsFunc(urls, func(url string) bool {
		if strings.HasSuffix(url, "*") {
			return strings.HasPrefix(path, strings.TrimRight(url, "*"))
		}
		return url == path
	})
}

func coversResource(resources []string, r Request) bool {
	if listsOrWildcard(resources, r.FullResource()) {
		return true
	}
	return r.Subresource != "" && slices.Contains(resources, "*/"+r.Subresource)
}

func listsOrWildcard(values []string, value string) bool {
	for _, v := range values {
		if v == value || v == "*" {
			return true
		}
	}
	return false
}
