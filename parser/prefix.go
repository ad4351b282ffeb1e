package parser

import (
	"strings"

	"github.com/rbactriage/rbactriage/internal/builtin"
)

// prefix is the `RESOURCE[.GROUP] ["NAME"] is forbidden:` that the API server puts before a reason.
type prefix struct {
	found                 bool
	start                 int
	group, resource, name string
	quoteDepth            int
}

// prefixBefore reads backwards from the start of a reason. known is RESOURCE[.GROUP], if the reason gave it.
func (t *text) prefixBefore(reason int, known string) prefix {
	none := prefix{start: reason, quoteDepth: -1}
	i := t.skipSpaceBack(reason)
	if t.at(i-1) == '[' {
		i = t.skipSpaceBack(i - 1)
	}
	end := -1
	for _, words := range []string{"is forbidden:", "is invalid: :", "is Forbidden:"} {
		if end < 0 {
			end = t.literalStart(i, words)
		}
	}
	if end < 0 {
		return none
	}
	return t.objectBefore(end, known)
}

// objectBefore reads `RESOURCE[.GROUP] ["NAME"]` that ends at end.
func (t *text) objectBefore(end int, known string) prefix {
	p := prefix{found: true, quoteDepth: -1}
	end = t.skipSpaceBack(end)
	if open := t.openingQuote(end - 1); open >= 0 {
		if p.name = joined(t.s[open+1 : end-1]); t.s[open] == '"' {
			p.quoteDepth = int(t.depth[open])
		}
		end = t.skipSpaceBack(open)
	} else if oneOf(t.at(end-1), `"'`) {
		return prefix{start: end, quoteDepth: -1} // The name's start is lost.
	}
	p.start = t.typeStart(end, known)
	token := joined(t.s[p.start:end])
	if p.name == "" && token != known {
		// With the quotes stripped, the last word may be the name.
		before := t.skipSpaceBack(p.start)
		start := t.typeStart(before, known)
		if other := joined(t.s[start:before]); other != "" && (other == known || known == "" && isBuiltIn(other) && !isBuiltIn(token)) {
			p.name, p.start, token = token, start, other
		}
	}
	p.resource, p.group, _ = strings.Cut(token, ".")
	if p.resource != strings.ToLower(p.resource) {
		p.resource, _ = builtin.Plural(p.group, p.resource) // Validation errors and OpenShift 3 name the Kind.
	}
	return p
}

func (t *text) openingQuote(closing int) int {
	mark := t.at(closing)
	if !oneOf(mark, quoteMarks) {
		return -1
	}
	for i := closing - 1; i > closing-maxValue && t.at(i) != recordEnd; i-- {
		if t.s[i] == mark && (mark != '"' || t.depth[i] == t.depth[closing]) {
			return i
		}
	}
	return -1
}

// typeStart finds where the RESOURCE[.GROUP] that ends at end begins. It crosses a line break only where the pieces belong together.
func (t *text) typeStart(end int, known string) int {
	if known != "" {
		if start := t.literalStart(end, known); start >= 0 && !isTypeByte(t.at(start-1)) {
			return start
		}
	}
	wordStart := func(i int) int {
		for limit := i - maxValue; i > limit && isTypeByte(t.at(i-1)); {
			i--
		}
		return i
	}
	start := wordStart(end)
	for start < end && isBreak(t.at(start-1)) {
		further := wordStart(start - 1)
		piece, rest := t.s[further:start-1], joined(t.s[start:end])
		resource, group, _ := strings.Cut(rest, ".")
		whole := isBuiltIn(rest) || strings.HasSuffix(resource, "s") && strings.Contains(group, ".")
		if piece == "" || !isBuiltIn(piece+rest) && (whole || piece != strings.ToLower(piece) || !strings.Contains(piece+rest, ".")) {
			break
		}
		start = further
	}
	return start
}

func isTypeByte(c byte) bool { return isAlnum(c) || c == '.' || c == '-' }

func isBuiltIn(token string) bool {
	resource, group, _ := strings.Cut(token, ".")
	_, ok := builtin.Lookup(group, resource)
	return ok
}

// fromKubernetes tells the API server's prefix from other programs' "x is forbidden:".
func (p *prefix) fromKubernetes() bool {
	return len(builtin.Named(p.resource)) > 0 && (strings.HasSuffix(p.resource, "s") || p.name != "") ||
		strings.HasSuffix(p.resource, "s") && strings.Contains(p.group, ".")
}
