package patch

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/rbactriage/rbactriage/internal/manifest"
	"github.com/rbactriage/rbactriage/internal/report"
)

// patch prints the draft for git apply.
func (d *draft) patch() (report.Patch, error) {
	files := slices.SortedFunc(maps.Keys(d.changes), func(a, b *file) int { return cmp.Compare(a.path, b.path) })
	workDir := manifest.RealPath(".")
	base := baseFor(workDir, files)
	var out strings.Builder
	var notes []string
	for _, f := range files {
		name, err := filepath.Rel(base, f.path)
		if err != nil {
			return report.Patch{}, err
		}
		oldName, newName := headerPath("a/"+filepath.ToSlash(name)), headerPath("b/"+filepath.ToSlash(name))
		if !f.exists {
			oldName = "/dev/null"
			notes = append(notes, "the patch creates "+name+", so git add that too")
		}
		text, err := udiff.ToUnified(oldName, newName, f.text, d.edits(f), udiff.DefaultContextLines)
		if err != nil {
			return report.Patch{}, err
		}
		out.WriteString(text)
	}
	made := report.Patch{Diff: out.String(), Notes: notes}
	if base != workDir {
		made.Folder = base
	}
	return made, nil
}

// baseFor keeps the working directory if it holds all the files, since git apply refuses paths that leave it.
func baseFor(workDir string, files []*file) string {
	holdsAll := func(dir string) bool {
		return !slices.ContainsFunc(files, func(f *file) bool { return !manifest.IsIn(dir, f.path) })
	}
	if holdsAll(workDir) {
		return workDir
	}
	dir := filepath.Dir(files[0].path)
	for !holdsAll(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return dir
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
