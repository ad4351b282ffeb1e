package patch

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

const byteOrderMark = "\ufeff"

// file is a manifest and the text to insert into it.
type file struct {
	exists bool
	// editable says that it is plain YAML, whose lines are those that the parser saw.
	editable bool
	lines    []string
	// insertions are by the number of lines that come before them.
	insertions map[int]string
}

func readFile(path string) *file {
	f := &file{insertions: map[int]string{}}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return f
	}
	f.exists = true
	content, err := os.ReadFile(path)
	if err != nil {
		return f
	}
	text := string(content)
	f.lines = slices.Collect(strings.Lines(text))
	f.editable = isPlainYAML(text)
	return f
}

func isPlainYAML(text string) bool {
	if text == "" || !utf8.ValidString(text) {
		return false
	}
	// Zeros mean UTF-16, no-break spaces are replaced before parsing, and the rest end a line for YAML but not for git.
	const misleading = "\x00\u00a0\r\u0085\u2028\u2029"
	withoutCRLF := strings.ReplaceAll(text, "\r\n", "")
	if strings.ContainsAny(withoutCRLF, misleading) {
		return false
	}
	isJSON := strings.HasPrefix(strings.TrimLeft(text, byteOrderMark+" \t\r\n"), "{")
	return !isJSON
}

func (f *file) insert(linesBefore int, text string) { f.insertions[linesBefore] += text }

func (f *file) endsInNewline() bool { return strings.HasSuffix(f.lines[len(f.lines)-1], "\n") }

// fileSet holds files by absolute path.
type fileSet map[string]*file

func (set fileSet) open(name string) *file {
	path := absolute(name)
	if set[path] == nil {
		set[path] = readFile(path)
	}
	return set[path]
}

func (set fileSet) editedPaths() []string {
	var paths []string
	for path, f := range set {
		if len(f.insertions) > 0 {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

func absolute(name string) string {
	path, _ := filepath.Abs(name) // Diff has checked that there is a working directory.
	return withoutLinks(path)
}

// withoutLinks resolves a path that exists, since git apply does not write through a link.
func withoutLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
