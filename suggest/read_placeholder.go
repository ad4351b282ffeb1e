package suggest

import (
	"slices"
	"strings"
	"unicode"
)

var maskMarks = []string{"***", "...", "…", "${", "{{", "redacted", "[masked]"}

// isPlaceholder recognises a value that CI or a person masked, shortened or garbled.
func isPlaceholder(value string) bool {
	lower := strings.ToLower(value)
	if slices.ContainsFunc(maskMarks, func(mark string) bool { return strings.Contains(lower, mark) }) {
		return true
	}
	inAngleBrackets := strings.HasPrefix(lower, "<") && strings.IndexByte(lower, '>') == len(lower)-1
	crossedOut := len(lower) > 3 && strings.Trim(lower, "x") == ""
	return inAngleBrackets || crossedOut || strings.ContainsFunc(value, unicode.IsControl)
}

// isGarbled recognises a verb, group or resource that took in a stray mark from its wrapping, so that a rule with it would match nothing.
func isGarbled(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return isPlaceholder(word) || strings.ContainsFunc(word, isStrayMark)
	})
}

func isStrayMark(r rune) bool {
	if r > unicode.MaxASCII {
		return true
	}
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.:/*", r)
}
