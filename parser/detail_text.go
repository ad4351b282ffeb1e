package parser

import (
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// reasonText is a reason, or a piece of one, that still has its line breaks. [Denial.Reason] has a space for
// each, which splits any word that a terminal wrapped. These methods match a phrase wherever lines broke in it.
type reasonText string

// locate returns where the phrase first starts and ends. The phrase must not begin with a space.
func (r reasonText) locate(phrase string) (start, end int, found bool) {
	text := logtext.Of(string(r))
	start = text.Find(0, phrase)
	if start < 0 {
		return 0, 0, false
	}
	cursor := text.CursorAt(start)
	return start, cursor.Peek(phrase), true
}

func (r reasonText) has(phrase string) bool {
	_, _, found := r.locate(phrase)
	return found
}

func (r reasonText) hasAny(phrases ...string) bool { return slices.ContainsFunc(phrases, r.has) }

// hasInAnyCase takes a phrase in lower case.
func (r reasonText) hasInAnyCase(phrase string) bool {
	if logtext.HasBreak(string(r)) {
		return reasonText(strings.ToLower(string(r))).has(phrase)
	}
	// Every line of a dense log may come here, and ToLower would allocate for each.
	const lowerCaseBit = 0x20
	for i := 0; i+len(phrase) <= len(r); i++ {
		if r[i]|lowerCaseBit == phrase[0] && strings.EqualFold(string(r[i:i+len(phrase)]), phrase) {
			return true
		}
	}
	return false
}

func (r reasonText) cut(phrase string) (before, after reasonText, found bool) {
	start, end, found := r.locate(phrase)
	if !found {
		return r, "", false
	}
	return r[:start], r[end:], true
}

func (r reasonText) split(separator string) []reasonText {
	var pieces []reasonText
	for {
		piece, rest, found := r.cut(separator)
		pieces = append(pieces, piece)
		if !found {
			return pieces
		}
		r = rest
	}
}

// cutPrefix allows space before the phrase.
func (r reasonText) cutPrefix(phrase string) (after reasonText, found bool) {
	text := logtext.Of(string(r))
	cursor := text.CursorAt(0)
	end := cursor.Peek(phrase)
	if end < 0 {
		return r, false
	}
	return r[end:], true
}

func (r reasonText) startsWith(phrase string) bool {
	_, found := r.cutPrefix(phrase)
	return found
}

// cutSuffix allows the phrase to begin with a space.
func (r reasonText) cutSuffix(phrase string) (before reasonText, found bool) {
	text := logtext.Of(string(r))
	start := text.LiteralStart(len(r), phrase)
	if start < 0 {
		return r, false
	}
	return r[:start], true
}

func (r reasonText) endsWith(phrase string) bool {
	_, found := r.cutSuffix(phrase)
	return found
}

// identifier reads the breaks as nothing.
func (r reasonText) identifier() string { return logtext.Joined(string(r)) }

// prose reads the breaks as spaces.
func (r reasonText) prose() string { return logtext.Spaced(string(r)) }
