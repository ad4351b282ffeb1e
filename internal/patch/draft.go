package patch

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/rbactriage/rbactriage/internal/manifest"
)

// draft is edits to files. Line numbers are always those of a file as it is on disk.
type draft struct {
	disk    disk
	changes map[*file]*change
	// loose are the new files that no chart or kustomization renders.
	loose []string
}

// change is the edits to one file: insertions, or else a whole new text.
type change struct {
	// insertions are by the number of lines that come before them.
	insertions map[int]string
	rewritten  *string
}

func newDraft() *draft { return &draft{disk: disk{}, changes: map[*file]*change{}} }

func (d *draft) clone() *draft {
	cloned := &draft{disk: d.disk, changes: map[*file]*change{}, loose: slices.Clone(d.loose)}
	for f, c := range d.changes {
		cloned.changes[f] = &change{maps.Clone(c.insertions), c.rewritten}
	}
	return cloned
}

// open returns a file as it is on disk. It need not exist.
func (d *draft) open(name string) *file { return d.disk.open(name) }

// insert adds whole lines, with the file's own line ends. Two overlays' accounts may need the same ones in their base.
func (d *draft) insert(f *file, linesBefore int, text string) {
	if d.changes[f] == nil {
		d.changes[f] = &change{insertions: map[int]string{}}
	}
	insertions, text := d.changes[f].insertions, f.withOwnLineEnds(text)
	if !strings.Contains("\n"+insertions[linesBefore], "\n"+text) {
		insertions[linesBefore] += text
	}
}

// rewrite replaces a file's text, and so any insertions. Start from [draft.text] to keep them.
func (d *draft) rewrite(f *file, text string) {
	d.changes[f] = &change{insertions: map[int]string{}, rewritten: &text}
}

// create adds a YAML file under a name that is not yet taken in dir.
func (d *draft) create(dir, stem, text string) *file {
	f := d.open(filepath.Join(dir, stem+".yaml"))
	for f.exists || d.changes[f] != nil {
		stem += "-new"
		f = d.open(filepath.Join(dir, stem+".yaml"))
	}
	d.rewrite(f, text)
	return f
}

// text gives a file with its edits.
func (d *draft) text(f *file) string {
	c := d.changes[f]
	switch {
	case c == nil:
		return f.text
	case c.rewritten != nil:
		return *c.rewritten
	}
	var out strings.Builder
	for i, line := range f.lines {
		out.WriteString(c.insertions[i] + line)
	}
	return out.String() + c.insertions[len(f.lines)]
}

func (d *draft) overlay() manifest.Overlay {
	overlay := manifest.Overlay{}
	for f := range d.changes {
		overlay[f.path] = d.text(f)
	}
	return overlay
}

// edits spares the diff library a search for insertions that are known.
func (d *draft) edits(f *file) []udiff.Edit {
	c := d.changes[f]
	if c.rewritten != nil {
		return udiff.Lines(f.text, *c.rewritten)
	}
	var edits []udiff.Edit
	offset := 0
	for i := range len(f.lines) + 1 {
		if text := c.insertions[i]; text != "" {
			edits = append(edits, udiff.Edit{Start: offset, End: offset, New: text})
		}
		if i < len(f.lines) {
			offset += len(f.lines[i])
		}
	}
	return edits
}
