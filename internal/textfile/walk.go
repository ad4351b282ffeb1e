package textfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Walk visits path and, if it is a folder, the folders and regular files under it, in order of name.
// It passes over hidden folders such as .git, and follows links to files but not to folders.
func Walk(path string, fail func(error), visit func(name string, isDir bool)) {
	info, err := os.Stat(path)
	if err != nil {
		fail(WithoutOperation(err))
		return
	}
	visit(path, info.IsDir())
	if !info.IsDir() {
		return
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		fail(WithoutOperation(err)) // The entries before the error are still visited.
	}
	for _, entry := range entries {
		name := filepath.Join(path, entry.Name())
		switch {
		case entry.IsDir() && !strings.HasPrefix(entry.Name(), "."):
			Walk(name, fail, visit)
		case entry.Type().IsRegular():
			visit(name, false)
		case entry.Type()&fs.ModeSymlink != 0:
			target, err := os.Stat(name)
			if err != nil {
				fail(WithoutOperation(err))
			} else if target.Mode().IsRegular() {
				visit(name, false)
			}
		}
	}
}

// WithoutOperation words a file's error as "PATH: cause", without the name of the system call.
func WithoutOperation(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", pathErr.Path, pathErr.Err)
	}
	return err
}
