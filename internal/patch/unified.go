package patch

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// patchedFile is a file and the text to insert into it.
type patchedFile struct {
	exists bool
	// editable says that it is plain YAML, whose lines are those that the parser saw.
	editable bool
	lines    []string
	// insertions are by the number of lines that come before them.
	insertions map[int]string
}

func (f *patchedFile) endsInNewline() bool { return strings.HasSuffix(f.lines[len(f.lines)-1], "\n") }

// unified writes the insertions as a unified diff.
func (f *patchedFile) unified(name string) string {
	const context = 3
	var out strings.Builder
	before := patchPath("a/" + name)
	if !f.exists {
		before = "/dev/null"
	}
	fmt.Fprintf(&out, "--- %s\n+++ %s\n", before, patchPath("b/"+name))
	places, shift := slices.Sorted(maps.Keys(f.insertions)), 0
	for len(places) > 0 {
		n := 1
		for n < len(places) && places[n]-places[n-1] <= 2*context {
			n++
		}
		from, to := max(0, places[0]-context), min(len(f.lines), places[n-1]+context)
		body, added := f.hunk(from, to)
		fmt.Fprintf(&out, "@@ -%d,%d +%d,%d @@\n%s", min(from+1, to), to-from, from+1+shift, to-from+added, body)
		places, shift = places[n:], shift+added
	}
	return out.String()
}

func (f *patchedFile) hunk(from, to int) (body string, added int) {
	var out strings.Builder
	for i := from; i <= to; i++ {
		text := f.insertions[i]
		if f.exists && strings.HasSuffix(f.lines[0], "\r\n") {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		for line := range strings.Lines(text) {
			out.WriteString("+" + line)
		}
		added += strings.Count(text, "\n")
		if i == to {
			break
		}
		if out.WriteString(" " + f.lines[i]); !strings.HasSuffix(f.lines[i], "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
	return out.String(), added
}

func patchPath(path string) string {
	switch {
	case strings.ContainsAny(path, "\"\\\t\n"):
		return strconv.Quote(path)
	case strings.Contains(path, " "):
		return path + "\t"
	}
	return path
}
