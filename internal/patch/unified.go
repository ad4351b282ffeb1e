package patch

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// contextLines is how many unchanged lines stand on each side of an insertion.
const contextLines = 3

// span is the lines of a file from one index up to another.
type span struct{ from, to int }

// unified writes the insertions as a unified diff.
func (f *file) unified(name string) string {
	oldName := headerPath("a/" + name)
	if !f.exists {
		oldName = "/dev/null"
	}
	var out strings.Builder
	fmt.Fprintf(&out, "--- %s\n+++ %s\n", oldName, headerPath("b/"+name))
	addedSoFar := 0
	for _, hunk := range f.hunks() {
		body, added := f.hunkBody(hunk)
		oldStart := min(hunk.from+1, hunk.to) // A new file's is 0.
		oldLength := hunk.to - hunk.from
		newStart := hunk.from + 1 + addedSoFar
		fmt.Fprintf(&out, "@@ -%d,%d +%d,%d @@\n%s", oldStart, oldLength, newStart, oldLength+added, body)
		addedSoFar += added
	}
	return out.String()
}

// hunks returns the context of each insertion, joining those that touch.
func (f *file) hunks() []span {
	var hunks []span
	for _, place := range slices.Sorted(maps.Keys(f.insertions)) {
		next := span{from: max(0, place-contextLines), to: min(len(f.lines), place+contextLines)}
		if last := len(hunks) - 1; last >= 0 && next.from <= hunks[last].to {
			hunks[last].to = next.to
		} else {
			hunks = append(hunks, next)
		}
	}
	return hunks
}

func (f *file) hunkBody(hunk span) (body string, added int) {
	var out strings.Builder
	writeInsertion := func(place int) {
		for line := range strings.Lines(f.withOwnLineEnds(f.insertions[place])) {
			out.WriteString("+" + line)
			added++
		}
	}
	for i := hunk.from; i < hunk.to; i++ {
		writeInsertion(i)
		out.WriteString(" " + f.lines[i])
		if !strings.HasSuffix(f.lines[i], "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
	writeInsertion(hunk.to)
	return out.String(), added
}

func (f *file) withOwnLineEnds(text string) string {
	if f.exists && strings.HasSuffix(f.lines[0], "\r\n") {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

// headerPath spells a path as git does: quoted if it must be, and ended by a tab if it has a space.
func headerPath(path string) string {
	switch {
	case strings.ContainsAny(path, "\"\\\t\n"):
		return strconv.Quote(path)
	case strings.Contains(path, " "):
		return path + "\t"
	}
	return path
}
