package patch

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/rbactriage/rbactriage/internal/report"
)

// ruleKey is one of a rule's fields.
type ruleKey string

const (
	keyGroups    ruleKey = "apiGroups"
	keyResources ruleKey = "resources"
	keyNames     ruleKey = "resourceNames"
	keyURLs      ruleKey = "nonResourceURLs"
	keyVerbs     ruleKey = "verbs"
)

var ruleKeys = []ruleKey{keyGroups, keyResources, keyNames, keyURLs, keyVerbs}

func (k ruleKey) of(rule rbacv1.PolicyRule) []string {
	return map[ruleKey][]string{
		keyGroups: rule.APIGroups, keyResources: rule.Resources, keyNames: rule.ResourceNames, keyURLs: rule.NonResourceURLs, keyVerbs: rule.Verbs,
	}[k]
}

// ruleStyle is how a file writes its rules.
type ruleStyle struct {
	// dash precedes an item's first key.
	dash   string
	order  []ruleKey
	fields map[ruleKey]fieldStyle
}

// fieldStyle is how it writes one list of words. The zero value is ["a", "b"].
type fieldStyle struct {
	isBlock bool
	// indent is that of a block's dashes, beyond the key's.
	indent int
	quote  quoting
	// padding is inside the brackets.
	padding string
}

type quoting int

const (
	doubleQuotes quoting = iota
	singleQuotes
	noQuotes
)

func plainStyle(indent int) ruleStyle {
	return ruleStyle{dash: strings.Repeat(" ", indent) + "- ", order: ruleKeys, fields: map[ruleKey]fieldStyle{}}
}

var ruleLine = regexp.MustCompile(`^(- +)?(apiGroups|resources|resourceNames|nonResourceURLs|verbs):\s*(?:(\[)( ?)\s*(.*))?`)

// styleOf takes each field's style from its last use in a list, and the order of keys from the last item that has them.
func (f *file) styleOf(list blockList) ruleStyle {
	style, shapes := plainStyle(list.indent), f.shapes()
	for _, entry := range list.items {
		var order []ruleKey
		for i := entry.from; i < entry.to; i++ {
			found := ruleLine.FindStringSubmatch(shapes[i].text)
			if found == nil {
				continue
			}
			key, dash, isFlow := ruleKey(found[2]), found[1], found[3] != ""
			order = append(order, key)
			if dash != "" {
				style.dash = strings.Repeat(" ", list.indent) + dash
			}
			if isFlow {
				style.learn(key, fieldStyle{padding: found[4]}, found[5])
			} else if i+1 < entry.to && shapes[i+1].isDash() {
				indent := max(0, shapes[i+1].indent-shapes[i].indent-len(dash))
				style.learn(key, fieldStyle{isBlock: true, indent: indent}, strings.TrimLeft(shapes[i+1].text, "- "))
			}
		}
		if len(order) >= 3 {
			style.order = withAllKeys(order)
		}
	}
	return style
}

// learn passes over the quotes of "" and "*", which cannot go without.
func (s *ruleStyle) learn(key ruleKey, field fieldStyle, firstValue string) {
	known, isKnown := s.fields[key]
	mustBeQuoted := len(firstValue) < 2 || strings.ContainsAny(firstValue[1:2], `"'*`) && strings.ContainsAny(firstValue[:1], `"'`)
	switch {
	case mustBeQuoted && isKnown:
		field.quote = known.quote
	case mustBeQuoted && field.isBlock:
		field.quote = noQuotes
	case strings.HasPrefix(firstValue, "'"):
		field.quote = singleQuotes
	case firstValue != "" && firstValue[0] != '"':
		field.quote = noQuotes
	}
	s.fields[key] = field
}

// withAllKeys puts the keys that an item lacks after its resources.
func withAllKeys(order []ruleKey) []ruleKey {
	var all []ruleKey
	for _, key := range order {
		if !slices.Contains(all, key) {
			all = append(all, key)
		}
	}
	missing := slices.DeleteFunc(slices.Clone(ruleKeys), func(key ruleKey) bool { return slices.Contains(all, key) })
	return slices.Insert(all, slices.Index(all, keyResources)+1, missing...)
}

func (s ruleStyle) field(key ruleKey) fieldStyle {
	if field, isKnown := s.fields[key]; isKnown {
		return field
	}
	return cmp.Or(s.fields[keyResources], s.fields[keyVerbs])
}

// write gives rules as the items of a list.
func (s ruleStyle) write(rules []rbacv1.PolicyRule) string {
	var out strings.Builder
	margin := strings.Repeat(" ", len(s.dash))
	for _, rule := range rules {
		lead := s.dash
		for _, key := range s.order {
			if values := key.of(rule); len(values) > 0 {
				out.WriteString(lead + string(key) + ":" + s.field(key).write(values, margin))
				lead = margin
			}
		}
	}
	return out.String()
}

// write gives what follows a key's colon. margin is the key's indent.
func (s fieldStyle) write(values []string, margin string) string {
	if s.isBlock {
		return "\n" + s.items(values, margin+strings.Repeat(" ", s.indent))
	}
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = s.quote.write(value)
	}
	return " [" + s.padding + strings.Join(words, ", ") + s.padding + "]\n"
}

func (s fieldStyle) items(values []string, margin string) string {
	var out strings.Builder
	for _, value := range values {
		out.WriteString(margin + "- " + s.quote.write(value) + "\n")
	}
	return out.String()
}

func (q quoting) write(value string) string {
	isPlain := report.Scalar(value) == value
	switch {
	case q == noQuotes && isPlain:
		return value
	case q == singleQuotes && (isPlain || value == ""):
		return "'" + value + "'"
	}
	return inert(strconv.Quote(value))
}

// inert keeps log text from opening a template action. In what rbactriage writes, a brace is always inside double quotes.
func inert(yaml string) string { return strings.ReplaceAll(yaml, "{{", `\x7b\x7b`) }
