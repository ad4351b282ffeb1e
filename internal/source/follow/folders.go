package follow

import (
	"os"
	"path/filepath"

	"k8s.io/apimachinery/pkg/util/sets"
)

// folders lists each folder at most once. It lasts for one round.
type folders map[string]*folder

type folder struct {
	// plainFiles are the regular files that are not links.
	plainFiles sets.Set[string]
	// rotations has the entries that would be a name's older generations.
	rotations map[string][]string
	isWatched bool
}

func (f folders) at(dir string) *folder {
	if f[dir] == nil {
		f[dir] = readFolder(dir)
	}
	return f[dir]
}

func readFolder(dir string) *folder {
	entries, _ := os.ReadDir(dir) // A file can be followed in a folder that cannot be listed.
	listed := &folder{plainFiles: make(sets.Set[string], len(entries)), rotations: map[string][]string{}}
	for _, entry := range entries {
		name := entry.Name()
		if entry.Type().IsRegular() {
			listed.plainFiles.Insert(name)
		}
		for current := range possibleCurrents(name) {
			listed.rotations[current] = append(listed.rotations[current], name)
		}
	}
	return listed
}

func (f folders) isPlainFile(path string) bool {
	return f.at(filepath.Dir(path)).plainFiles.Has(filepath.Base(path))
}

// rotationsOf returns the paths of a file's older generations.
func (f folders) rotationsOf(path string) []string {
	dir := filepath.Dir(path)
	var paths []string
	for _, name := range f.at(dir).rotations[filepath.Base(path)] {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}
