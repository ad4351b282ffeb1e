package parser

import (
	"strings"

	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// readLimitRangeDetail reads any number of:
//
//	maximum cpu usage per Container is 500m, but limit is 2
//	minimum memory usage per Pod is 64Mi.  No request is specified
func readLimitRangeDetail(reason reasonText) *Detail {
	bounds := boundsIn(reason)
	if reason.has("less than or equal to") {
		return &Detail{Variant: VariantDefaultLimit, Bounds: bounds}
	}
	if len(bounds) == 0 {
		return nil
	}
	return &Detail{Bounds: bounds}
}

func boundsIn(reason reasonText) []Bound {
	var bounds []Bound
	text := logtext.Of(string(reason))
	// Both sides begin with this letter.
	for at := text.Find(0, "m"); at >= 0; at = text.Find(at+1, "m") {
		cursor := text.CursorAt(at)
		if bound, ok := readBound(&cursor); ok {
			bounds = append(bounds, bound)
		}
	}
	return bounds
}

func readBound(c *logtext.Cursor) (Bound, bool) {
	var bound Bound
	switch {
	case c.Literal("minimum "):
		bound.Side = SideMinimum
	case c.Literal("maximum "):
		bound.Side = SideMaximum
	default:
		return bound, false
	}
	if !wordBefore(c, &bound.Resource, "usage per ") {
		return bound, false
	}
	if !wordBefore(c, &bound.Per, "is ") {
		return bound, false
	}
	if !readAmount(c, &bound.Limit) {
		return bound, false
	}
	if c.Literal(". No ") {
		isWhole := wordBefore(c, &bound.Field, "is specified")
		return bound, isWhole
	}
	if !c.Literal(", but ") {
		return bound, false
	}
	if !wordBefore(c, &bound.Field, "is ") {
		return bound, false
	}
	isWhole := readAmount(c, &bound.Actual)
	return bound, isWhole
}

// wordBefore reads a word that is not empty, and then the literal.
func wordBefore(c *logtext.Cursor, word *string, literal string) bool {
	if !c.Word(word, literal) {
		return false
	}
	c.Literal(literal)
	return *word != ""
}

// readAmount reads a quantity, without the full stop that may follow it.
func readAmount(c *logtext.Cursor, amount *string) bool {
	start := c.SkipSpace(c.Pos)
	end := start
	for isWordByte(c.At(end)) || c.At(end) == '.' {
		end++
	}
	end = start + len(strings.TrimRight(c.Plain[start:end], "."))
	c.Take(amount, start, endOfWrappedQuantity(c.Text, start, end))
	return *amount != ""
}
