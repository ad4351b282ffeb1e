package suggest

import (
	"slices"
	"strings"
	"unicode"
)

// isPlaceholder recognises a value that CI or a person masked, shortened or garbled.
func isPlaceholder(value string) bool {
	lower := strings.ToLower(value)
	for _, mark := range []string{"***", "...", "…", "${", "{{", "redacted", "[masked]"} {
		if strings.Contains(lower, mark) {
			return true
		}
	}
	inner, bracketed := strings.CutPrefix(lower, "<")
	return bracketed && strings.IndexByte(inner, '>') == len(inner)-1 || len(lower) > 3 && strings.Trim(lower, "x") == "" ||
		strings.ContainsFunc(value, unicode.IsControl)
}

// isGarbled recognises a verb, group or resource that took in a stray mark from its wrapping, so that a rule with it would match nothing.
func isGarbled(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return isPlaceholder(word) || strings.ContainsFunc(word, func(r rune) bool {
			return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.:/*", r)
		})
	})
}
