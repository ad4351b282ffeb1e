package follow

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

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

// list returns the files under the paths, and the rotated files beside those that were named singly.
func (f *follower) list() (names []candidate, missing bool) {
	for _, path := range f.paths {
		var found []string
		isFolder := false
		textfile.Walk(path, func(err error) {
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
			// Between a rename and the next write, the current name is known only from the open file.
			current := sets.New(found...)
			for _, file := range f.open {
				current.Insert(file.name)
			}
			for _, name := range found {
				names = append(names, candidate{name, currentOf(name, current), true})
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
	if !ok || len(suffix) < 2 {
		return false
	}
	digits := len(suffix[1:]) - len(strings.TrimLeft(suffix[1:], "0123456789"))
	// worker-1 is not a generation of worker, though messages-20260101 is one of messages.
	dated := strings.Contains("-_", suffix[:1]) && (digits >= len("20260101") || digits > 0 && filepath.Ext(current) != "")
	return suffix == ".gz" || suffix[0] == '.' && digits > 0 || dated
}

// currentOf returns the one of names that name is a rotation of, or "".
func currentOf(name string, names sets.Set[string]) string {
	for cut := len(name) - len(filepath.Base(name)) + 1; cut < len(name); cut++ {
		if isRotationOf(name, name[:cut]) && names.Has(name[:cut]) {
			return name[:cut]
		}
	}
	return ""
}
