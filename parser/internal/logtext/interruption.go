package logtext

import (
	"strings"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
)

// A break inside a value is either a wrap, or the place where a line of other text got in:
//
//	secrets "db-pass
//	retrying in 5s
//	word" is forbidden
//
// Wrapping fills each line before it starts the next, so a line that is not full is foreign.

// minWrap is the shortest line that wrapping leaves: 40 columns, less a short word that did not fit.
const minWrap = 32

const lineEnds = string(LineBreak) + string(EscapedBreak) + string(RecordEnd)

func isLineEnd(c byte) bool { return IsBreak(c) || c == RecordEnd }

// Interrupted reports whether a foreign line lies wholly between two positions that should hold one value.
func (t *Text) Interrupted(from, to int) bool {
	return t.hasLineWithin(from, to, func(line Span) bool {
		return strings.Contains(t.Plain[line.Start:line.End], " ") || t.isUnfilled(line)
	})
}

// HasUnfilledLine is [Text.Interrupted] for several values, which have spaces between them.
func (t *Text) HasUnfilledLine(from, to int) bool { return t.hasLineWithin(from, to, t.isUnfilled) }

// hasLineWithin tries each line that is not empty and has both its breaks between two positions.
func (t *Text) hasLineWithin(from, to int, matches func(Span) bool) bool {
	if !t.hasBreaks {
		return false
	}
	start := -1
	for i := from; i < to; i++ {
		if !IsBreak(t.Plain[i]) {
			continue
		}
		if start >= 0 && start < i && matches(Span{start, i}) {
			return true
		}
		start = i + 1
	}
	return false
}

// isUnfilled reports whether a line is narrower than any terminal, or than the lines next to it.
func (t *Text) isUnfilled(line Span) bool {
	width := line.End - line.Start
	if width < minWrap {
		return true
	}
	// Undoing escapes shortens lines unevenly, so a neighbour may be half as wide again.
	widest := width + width/2
	return t.widthBefore(line.Start-1) > widest || t.widthAfter(line.End) > widest
}

func (t *Text) widthBefore(lineBreak int) int {
	above := t.Plain[max(0, lineBreak-LineReach):lineBreak]
	return len(above) - strings.LastIndexAny(above, lineEnds) - 1
}

func (t *Text) widthAfter(lineBreak int) int { return t.LinesEnd(lineBreak+1, 1) - lineBreak - 1 }

// LinesEnd returns the end of count lines, of which the first holds position i.
// Unlike [Text.LineEnd], it counts escaped breaks too.
func (t *Text) LinesEnd(i, count int) int {
	limit := min(len(t.Plain), i+LineReach)
	for ; i < limit; i++ {
		if !isLineEnd(t.Plain[i]) {
			continue
		}
		count--
		if count == 0 {
			return i
		}
	}
	return limit
}

// LinesStart returns the start of count lines, of which the last holds position i.
func (t *Text) LinesStart(i, count int) int {
	limit := max(0, i-LineReach)
	for ; i > limit; i-- {
		if !isLineEnd(t.Plain[i-1]) {
			continue
		}
		count--
		if count == 0 {
			return i
		}
	}
	return limit
}

// isWholeQuoted reports whether what stands between two quotes is one value.
func (t *Text) isWholeQuoted(open, closing int) bool {
	if !t.hasBreaks || !HasBreak(t.Plain[open:closing]) {
		return true
	}
	return !t.opensWord(closing) && !t.Interrupted(open, closing)
}

// opensWord recognises a quote that begins another line's value, and so closes nothing:
//
//	in the namespace "shop
//	"Starting workers" controller="x"
func (t *Text) opensWord(quote int) bool {
	next := t.At(quote + 1)
	return ascii.IsAlnum(next) || ascii.OneOf(next, "/*[{(-_$#@%")
}
