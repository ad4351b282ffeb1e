// Package patch turns a plan into edits to the manifests that it was diagnosed against, and the edits into a diff.
package patch

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/rbactriage/rbactriage/internal/report"
	"github.com/rbactriage/rbactriage/suggest"
)

// Diff returns a patch that only adds to the manifests in evidence, and the folder that the patch's paths are relative to.
func Diff(plan suggest.Plan, evidence *suggest.Evidence) (diff, base string, err error) {
	files := patchSet{}
	var loose []suggest.Object
	objects := plan.Objects()
	for i := 0; i < len(objects); i++ {
		o := objects[i]
		if o.Extends.File != "" && files.open(o.Extends.File).addRules(o) {
			i++ // The role is bound already, so its binding is not needed.
		} else {
			loose = append(loose, o)
		}
	}
	if len(loose) > 0 {
		files.addObjects(loose, homeFor(loose, evidence))
	}
	maps.DeleteFunc(files, func(_ string, f *patchedFile) bool { return len(f.insertions) == 0 })
	if base, err = os.Getwd(); err != nil {
		return "", "", err
	}
	paths := slices.Sorted(maps.Keys(files))
	base = baseFor(base, paths)
	for _, path := range paths {
		name, err := filepath.Rel(base, path)
		if err != nil {
			return "", "", err
		}
		diff += files[path].unified(filepath.ToSlash(name))
	}
	return diff, base, nil
}

// homeFor picks the manifest that new objects belong beside: one that binds the same subject, or else any with RBAC in it.
func homeFor(objects []suggest.Object, evidence *suggest.Evidence) string {
	subject, home := objects[len(objects)-1].Subjects[0].Name, ""
	for _, b := range evidence.Bindings {
		for _, s := range b.Subjects {
			if b.Origin == suggest.OriginManifests && s.Name == subject {
				return b.File
			}
		}
		if home == "" && b.Origin == suggest.OriginManifests {
			home = b.File
		}
	}
	for _, a := range evidence.Accounts {
		if a.Origin == suggest.OriginManifests && (home == "" || a.Name == subject) {
			home = a.File
		}
	}
	for _, r := range evidence.Roles {
		if r.Origin == suggest.OriginManifests && home == "" {
			home = r.File
		}
	}
	return home
}

// baseFor keeps the working directory if it holds all the files, since git apply refuses paths that leave it.
func baseFor(workDir string, paths []string) string {
	holdsAll := func(dir string) bool {
		return !slices.ContainsFunc(paths, func(path string) bool {
			rel, err := filepath.Rel(dir, path)
			return err != nil || !filepath.IsLocal(rel)
		})
	}
	if resolved, err := filepath.EvalSymlinks(workDir); err == nil {
		workDir = resolved
	}
	if holdsAll(workDir) {
		return workDir
	}
	dir := filepath.Dir(paths[0])
	for !holdsAll(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return dir
}

// patchSet holds files by absolute path.
type patchSet map[string]*patchedFile

func (set patchSet) open(name string) *patchedFile {
	path := absolute(name)
	if set[path] == nil {
		f := &patchedFile{insertions: map[int]string{}}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			content, err := os.ReadFile(path)
			text := string(content)
			f.exists, f.lines = true, slices.Collect(strings.Lines(text))
			f.editable = err == nil && len(f.lines) > 0 && utf8.ValidString(text) && !strings.ContainsAny(strings.ReplaceAll(text, "\r\n", ""), "\x00\r\u00a0\u0085\u2028\u2029") &&
				!strings.HasPrefix(strings.TrimLeft(text, "\ufeff \t\r\n"), "{")
		}
		set[path] = f
	}
	return set[path]
}

func absolute(name string) string {
	path, _ := filepath.Abs(name) // Without a working directory, Diff fails later.
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// addObjects puts new documents in the home file, where kustomize will find them, or else in a new file beside it.
func (set patchSet) addObjects(objects []suggest.Object, home string) {
	documents, dir := report.Manifests(objects), "."
	if f := set.open(home); f.editable && f.endsInNewline() {
		f.insertions[len(f.lines)] += "---\n" + documents
		return
	} else if f.editable && !strings.HasPrefix(f.lines[0], "\ufeff") {
		f.insertions[0] += documents + "---\n"
		return
	} else if f.exists {
		dir = filepath.Dir(home)
	}
	name := filepath.Join(absolute(dir), objects[0].Metadata.Name)
	for set.open(name + ".yaml").exists {
		name += "-new"
	}
	set.open(name + ".yaml").insertions[0] += documents
}

// addRules inserts a role's rules into the role that it extends. It reports false if that cannot be done by adding whole lines.
func (f *patchedFile) addRules(role suggest.Object) bool {
	if !f.editable {
		return false
	}
	rules := f.rulesAt(role.Extends.Line)
	if rules == nil || rules.Kind != yaml.SequenceNode || rules.Style == yaml.FlowStyle || rules.Anchor != "" || len(rules.Content) == 0 {
		return false
	}
	first, last := rules.Content[0], rules.Content[len(rules.Content)-1]
	dash := f.lines[first.Line-1][:first.Column-1]
	if strings.TrimSpace(dash) != "-" {
		return false
	}
	// The last rule ends before the next line that is indented no further than its dash.
	at, column := last.Line, strings.IndexByte(dash, '-')
	for i := last.Line; i < len(f.lines); i++ {
		content := strings.TrimLeft(f.lines[i], " ")
		if strings.TrimSpace(content) == "" || content[0] == '#' {
			continue
		}
		if len(f.lines[i])-len(content) <= column && content[0] != ']' && content[0] != '}' {
			break
		}
		at = i + 1
	}
	if at == len(f.lines) && !f.endsInNewline() {
		at = first.Line - 1
	}
	f.insertions[at] += report.RuleItems(role.Rules, dash)
	return true
}

// rulesAt finds the rules of the object that starts on a line.
func (f *patchedFile) rulesAt(line int) *yaml.Node {
	var search func(*yaml.Node) *yaml.Node
	search = func(node *yaml.Node) *yaml.Node {
		for i, child := range node.Content {
			if node.Kind == yaml.MappingNode && node.Line == line && node.Anchor == "" && i%2 == 0 && child.Value == "rules" {
				return node.Content[i+1]
			}
			if found := search(child); found != nil {
				return found
			}
		}
		return nil
	}
	decoder := yaml.NewDecoder(strings.NewReader(strings.Join(f.lines, "")))
	for {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return nil
		}
		if found := search(&document); found != nil {
			return found
		}
	}
}
