package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// candidate is a name that may need following.
type candidate struct {
	name string
	// rotationOf is the followed name that this is an older generation of, if any.
	rotationOf string
	// wanted says that the user asked for it, by its name or its folder's.
	wanted bool
}

// list returns the files under the paths, and the rotated files beside those that were named singly.
func (f *follower) list() (names []candidate, missing bool) {
	for _, path := range f.paths {
		var found []string
		isFolder := false
		Walk(path, func(err error) {
			if gone := errors.Is(err, fs.ErrNotExist); !gone {
				f.sink.Fail(err)
			} else if missing = missing || !isFolder; !f.started {
				f.sink.Warn(fmt.Errorf("%w; waiting for it", err))
			}
		}, func(name string, isDir bool) {
			if isDir {
				isFolder = true
				f.watch(name)
			} else {
				found = append(found, name)
			}
		})
		if isFolder {
			for _, name := range found {
				names = append(names, candidate{name, currentOf(name, found), true})
			}
			continue
		}
		f.watch(filepath.Dir(path))
		names = append(names, rotationsOf(path, path)...)
		if len(found) > 0 {
			names = append(names, candidate{name: path, wanted: true})
		}
		if target, err := filepath.EvalSymlinks(path); err == nil && target != filepath.Clean(path) {
			names = append(names, rotationsOf(target, path)...)
		}
	}
	return names, missing
}

func rotationsOf(path, followedAs string) (names []candidate) {
	entries, _ := os.ReadDir(filepath.Dir(path)) // A file can be followed in a folder that cannot be listed.
	for _, entry := range entries {
		if isRotationOf(entry.Name(), filepath.Base(path)) {
			names = append(names, candidate{name: filepath.Join(filepath.Dir(path), entry.Name()), rotationOf: followedAs})
		}
	}
	return names
}

// isRotationOf recognises app.log.1, app.log-20260101 and their compressed forms.
func isRotationOf(name, current string) bool {
	suffix, ok := strings.CutPrefix(name, current)
	return ok && (suffix == ".gz" || len(suffix) > 1 && strings.Contains(".-_", suffix[:1]) && suffix[1] >= '0' && suffix[1] <= '9')
}

// currentOf returns the one of names that name is a rotation of, or "".
func currentOf(name string, names []string) string {
	for cut := len(filepath.Dir(name)); cut < len(name); cut++ {
		if isRotationOf(name, name[:cut]) && slices.Contains(names, name[:cut]) {
			return name[:cut]
		}
	}
	return ""
}
