package parser

import (
	"github.com/rbactriage/rbactriage/parser/internal/ascii"
	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// quantityEnd returns the end of the number and unit at start, or -1.
func quantityEnd(t *logtext.Text, start int) int {
	end := digitsEnd(t, start)
	if end == start {
		return -1
	}
	if t.At(end) == '.' && ascii.IsDigit(t.At(end+1)) {
		end = digitsEnd(t, end+1)
	}
	longestUnitEnd := end + len("Mi")
	for end < longestUnitEnd && ascii.IsLetter(t.At(end)) {
		end++
	}
	return endOfWrappedQuantity(t, start, end)
}

func digitsEnd(t *logtext.Text, i int) int {
	for ascii.IsDigit(t.At(i)) {
		i++
	}
	return i
}

var wholeQuantity = pattern(`^\d+(?:\.\d+)?(?:[mkMGTPE]|[KMGTPE]i)?$`)

// endOfWrappedQuantity returns the end of the quantity whose part on this line runs from start to end.
// It takes in the next line's first word if the two make a quantity, as "51" and "2Mi" do, and
// no other word follows, as one does in the next row of `kubectl get events`: "5m  Warning  FailedCreate".
func endOfWrappedQuantity(t *logtext.Text, start, end int) int {
	lineEnd := end
	if t.At(lineEnd) == '.' {
		lineEnd++
	}
	if t.At(lineEnd) != logtext.LineBreak {
		return end
	}
	further := lineEnd + 1
	for ascii.IsAlnum(t.At(further)) || t.At(further) == '.' && ascii.IsDigit(t.At(further+1)) {
		further++
	}
	if further == lineEnd+1 || !endsQuantity(t, further) {
		return end
	}
	if !wholeQuantity().MatchString(logtext.Joined(t.Plain[start:further])) {
		return end
	}
	return further
}

// endsQuantity reports whether the byte at i is one that comes straight after a quantity in a message.
func endsQuantity(t *logtext.Text, i int) bool {
	next := t.At(i)
	return next == logtext.RecordEnd || logtext.IsBreak(next) || ascii.OneOf(next, `,.]"'`)
}
