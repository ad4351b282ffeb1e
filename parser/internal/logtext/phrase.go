package logtext

import "github.com/rbactriage/rbactriage/parser/internal/ascii"

// splitsKnownPhrase reports whether the break at i falls inside one of the cursor's known phrases.
// That shows a wrapped line where nothing else does, as in "must have" above "cluster-admin privileges".
func (c *Cursor) splitsKnownPhrase(i int) bool {
	for _, phrase := range c.KnownPhrases {
		lastStart := i
		if ascii.OneOf(phrase[0], ",.:;") {
			lastStart++ // Only a wrapped line begins with ", but limit is".
		}
		for start := max(0, i-len(phrase)); start <= lastStart; start++ {
			mayStart := c.At(start) == phrase[0] || phrase[0] == ' '
			if mayStart && c.literalEnd(start, phrase) > i {
				return true
			}
		}
	}
	return false
}
