package parser

import (
	"strings"

	"github.com/rbactriage/rbactriage/internal/builtin"
	"github.com/rbactriage/rbactriage/parser/internal/ascii"
	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// prefix is the `RESOURCE[.GROUP] ["NAME"] is forbidden:` that the API server puts before a reason.
type prefix struct {
	found                 bool
	start                 int
	group, resource, name string
	quoteDepth            int
}

// prefixBefore reads backwards from the start of a reason. known is RESOURCE[.GROUP], if the reason gave it.
func prefixBefore(t *logtext.Text, reason int, known string) prefix {
	none := prefix{start: reason, quoteDepth: -1}
	i := t.SkipSpaceBack(reason)
	if t.At(i-1) == '[' {
		i = t.SkipSpaceBack(i - 1)
	}
	end := -1
	for _, words := range []string{"is forbidden:", "is invalid: :", "is Forbidden:"} {
		if end < 0 {
			end = t.LiteralStart(i, words)
		}
	}
	if end < 0 {
		return none
	}
	return objectBefore(t, end, known)
}

// objectBefore reads `RESOURCE[.GROUP] ["NAME"]` that ends at end.
func objectBefore(t *logtext.Text, end int, known string) prefix {
	p := prefix{found: true, quoteDepth: -1}
	end = t.SkipSpaceBack(end)
	if open := openingQuote(t, end-1); open >= 0 {
		if p.name = logtext.Joined(t.Plain[open+1 : end-1]); t.Plain[open] == '"' {
			p.quoteDepth = t.DepthAt(open)
		}
		end = t.SkipSpaceBack(open)
	} else if ascii.OneOf(t.At(end-1), `"'`) {
		return prefix{start: end, quoteDepth: -1} // The name's start is lost.
	}
	p.start = typeStart(t, end, known)
	token := logtext.Joined(t.Plain[p.start:end])
	if p.name == "" && token != known {
		// With the quotes stripped, the last word may be the name.
		before := t.SkipSpaceBack(p.start)
		start := typeStart(t, before, known)
		if other := logtext.Joined(t.Plain[start:before]); other != "" && (other == known || known == "" && isBuiltIn(other) && !isBuiltIn(token)) {
			p.name, p.start, token = token, start, other
		}
	}
	p.resource, p.group, _ = strings.Cut(token, ".")
	if p.resource != strings.ToLower(p.resource) {
		p.resource, _ = builtin.Plural(p.group, p.resource) // Validation errors and OpenShift 3 name the Kind.
	}
	return p
}

func openingQuote(t *logtext.Text, closing int) int {
	mark := t.At(closing)
	if !ascii.OneOf(mark, logtext.QuoteMarks) {
		return -1
	}
	for i := closing - 1; i > closing-logtext.MaxValue && t.At(i) != logtext.RecordEnd; i-- {
		if t.Plain[i] == mark && (mark != '"' || t.DepthAt(i) == t.DepthAt(closing)) {
			return i
		}
	}
	return -1
}

// typeStart finds where the RESOURCE[.GROUP] that ends at end begins. It crosses a line break only where the pieces belong together.
func typeStart(t *logtext.Text, end int, known string) int {
	if known != "" {
		if start := t.LiteralStart(end, known); start >= 0 && !isTypeByte(t.At(start-1)) {
			return start
		}
	}
	wordStart := func(i int) int {
		for limit := i - logtext.MaxValue; i > limit && isTypeByte(t.At(i-1)); {
			i--
		}
		return i
	}
	start := wordStart(end)
	for start < end && logtext.IsBreak(t.At(start-1)) {
		further := wordStart(start - 1)
		piece, rest := t.Plain[further:start-1], logtext.Joined(t.Plain[start:end])
		resource, group, _ := strings.Cut(rest, ".")
		whole := isBuiltIn(rest) || strings.HasSuffix(resource, "s") && strings.Contains(group, ".")
		if piece == "" || !isBuiltIn(piece+rest) && (whole || piece != strings.ToLower(piece) || !strings.Contains(piece+rest, ".")) {
			break
		}
		start = further
	}
	return start
}

func isTypeByte(c byte) bool { return ascii.IsAlnum(c) || c == '.' || c == '-' }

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
