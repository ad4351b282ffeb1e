// Package patch turns a plan into edits to the manifests that it was diagnosed against, and the edits into a diff.
//
// Every edit inserts whole lines, so that comments and layout stay as they are.
// Rules go into the role that they extend where that is possible. All other
// objects become new documents.
package patch

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/rbactriage/rbactriage/suggest"
)

// Diff returns a patch that only adds to the manifests in evidence, and the folder that the patch's paths are relative to.
func Diff(plan suggest.Plan, evidence *suggest.Evidence) (diff, base string, err error) {
	workDir, err := os.Getwd()
	if err != nil {
		return "", "", err
	}
	files := fileSet{}
	if remaining := files.extendRoles(plan.Objects()); len(remaining) > 0 {
		files.addDocuments(remaining, homeFor(remaining, evidence))
	}
	paths := files.editedPaths()
	base = baseFor(withoutLinks(workDir), paths)
	var out strings.Builder
	for _, path := range paths {
		name, err := filepath.Rel(base, path)
		if err != nil {
			return "", "", err
		}
		out.WriteString(files[path].unified(filepath.ToSlash(name)))
	}
	return out.String(), base, nil
}

// baseFor keeps the working directory if it holds all the files, since git apply refuses paths that leave it.
func baseFor(workDir string, paths []string) string {
	if holdsAll(workDir, paths) {
		return workDir
	}
	dir := filepath.Dir(paths[0])
	for !holdsAll(dir, paths) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return dir
}

func holdsAll(dir string, paths []string) bool {
	for _, path := range paths {
		name, err := filepath.Rel(dir, path)
		if err != nil || !filepath.IsLocal(name) {
			return false
		}
	}
	return true
}
