package markers

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
)

// plainValue is what every release reads without quotes. Older ones scan a word that starts with a digit as a number.
var plainValue = regexp.MustCompile(`^/?[a-zA-Z][a-zA-Z0-9]*([-./][a-zA-Z][a-zA-Z0-9]*)*$`)

// sibling writes a rule as this marker is written, for the same role. core is the spelling of the core group.
func (m marker) sibling(rule rbacv1.PolicyRule, core string) marker {
	groups := m.spell(keyGroups, rule.APIGroups)
	if slices.Equal(rule.APIGroups, []string{""}) {
		groups = core
	}
	added := m
	added.arguments = slices.Clone(m.arguments)
	added.set(keyVerbs, m.spell(keyVerbs, rule.Verbs))
	added.set(keyGroups, groups)
	added.set(keyResources, m.spell(keyResources, rule.Resources))
	added.set(keyNames, m.spell(keyNames, rule.ResourceNames))
	added.set(keyURLs, m.spell(keyURLs, rule.NonResourceURLs))
	return added
}

// withVerbs adds verbs after a marker's own.
func (m marker) withVerbs(verbs []string) marker {
	all := m.values(keyVerbs)
	for _, verb := range verbs {
		if !slices.Contains(all, verb) {
			all = append(all, verb)
		}
	}
	m.arguments = slices.Clone(m.arguments)
	m.set(keyVerbs, m.spell(keyVerbs, all))
	return m
}

// set replaces an argument, removes it if text is empty, or adds it before the verbs.
func (m *marker) set(k key, text string) {
	at := m.index(k)
	switch {
	case at >= 0 && text == "":
		m.arguments = slices.Delete(m.arguments, at, at+1)
	case at >= 0:
		m.arguments[at].text = text
	case text != "":
		m.arguments = slices.Insert(m.arguments, m.index(keyVerbs), argument{k, text})
	}
}

// spell writes values with the braces and quotes of the marker's own argument.
// Quoting the rest keeps text from a log from ending the value, the argument or the comment.
func (m marker) spell(k key, values []string) string {
	model := m.text(k)
	quotesByChoice := strings.HasPrefix(strings.TrimPrefix(model, "{"), `"`) && plainValue.MatchString(m.values(k)[0])
	var spelled []string
	for _, value := range values {
		if quotesByChoice || !plainValue.MatchString(value) {
			value = strconv.QuoteToASCII(value)
		}
		spelled = append(spelled, value)
	}
	if strings.HasPrefix(model, "{") && len(spelled) > 0 {
		return "{" + strings.Join(spelled, ",") + "}"
	}
	return strings.Join(spelled, ";")
}
