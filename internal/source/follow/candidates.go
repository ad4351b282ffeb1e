package follow

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rbactriage/rbactriage/internal/outcome"
	"github.com/rbactriage/rbactriage/internal/textfile"
)

// candidate is a name that may need following.
type candidate struct {
	name string
	// rotationOf is the followed name that this is an older generation of, if any.
	rotationOf string
	// wanted says that the user asked for it, by its name or its folder's.
	wanted bool
}

func (c candidate) isRotation() bool { return c.rotationOf != "" }

// listing is what a walk found at one path.
type listing struct {
	files             []string
	isFolder, missing bool
}

// list returns the files under the paths, and the rotated files beside those that were named singly.
func (f *follower) list() (candidates []candidate, missing bool) {
	for _, path := range f.paths {
		found := f.walk(path)
		missing = missing || found.missing
		if found.isFolder {
			candidates = append(candidates, f.candidatesInFolder(found.files)...)
			continue
		}
		f.changes.watch(filepath.Dir(path))
		exists := len(found.files) > 0
		candidates = append(candidates, candidatesForFile(path, exists)...)
	}
	return candidates, missing
}

// walk lists a path, and watches each folder under it.
func (f *follower) walk(path string) listing {
	var found listing
	fail := func(err error) {
		if !errors.Is(err, fs.ErrNotExist) {
			f.sink.Ended(outcome.Missed(path, err))
			return
		}
		found.missing = !found.isFolder // Inside a folder, it is only a broken link or a deleted file.
		if !f.started {
			f.sink.Warn(fmt.Errorf("%w; waiting for it", err))
		}
	}
	textfile.Walk(path, fail, func(name string, isDir bool) {
		if isDir {
			found.isFolder = true
			f.changes.watch(name)
		} else {
			found.files = append(found.files, name)
		}
	})
	return found
}

func (f *follower) candidatesInFolder(files []string) []candidate {
	// Between a rename and the next write, the current name is known only from the open file.
	names := sets.New(files...)
	for _, file := range f.open {
		names.Insert(file.name)
	}
	var candidates []candidate
	for _, name := range files {
		candidates = append(candidates, candidate{name: name, rotationOf: currentOf(name, names), wanted: true})
	}
	return candidates
}

// candidatesForFile returns a file and its older generations. A link's are beside its target too.
func candidatesForFile(path string, exists bool) []candidate {
	candidates := rotationsOf(path, path)
	if exists {
		candidates = append(candidates, candidate{name: path, wanted: true})
	}
	target, err := filepath.EvalSymlinks(path)
	if err == nil && target != filepath.Clean(path) {
		candidates = append(candidates, rotationsOf(target, path)...)
	}
	return candidates
}

func rotationsOf(path, followedAs string) []candidate {
	dir := filepath.Dir(path)
	entries, _ := os.ReadDir(dir) // A file can be followed in a folder that cannot be listed.
	var candidates []candidate
	for _, entry := range entries {
		if isRotationOf(entry.Name(), filepath.Base(path)) {
			candidates = append(candidates, candidate{name: filepath.Join(dir, entry.Name()), rotationOf: followedAs})
		}
	}
	return candidates
}
