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
		return pathError{path: pathErr.Path, cause: pathErr.Err}
	}
	return err
}

// PathOf returns the path that an error of [Walk] is about, or root if it names none.
func PathOf(err error, root string) string {
	if pathErr, ok := errors.AsType[pathError](err); ok {
		return pathErr.path
	}
	return root
}

type pathError struct {
	path  string
	cause error
}

func (e pathError) Error() string { return fmt.Sprintf("%s: %v", e.path, e.cause) }
func (e pathError) Unwrap() error { return e.cause }
