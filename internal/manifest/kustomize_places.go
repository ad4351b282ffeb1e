package manifest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/suggest"
)

// Layer is one kustomization in a build.
type Layer struct {
	// Dir and File are absolute and free of links.
	Dir, File string
}

// LayersAbove returns the kustomization that lists a file, then the one that lists that, up to the root.
func (k *Kustomization) LayersAbove(file string) []Layer {
	var layers []Layer
	for l := k.survey.includedBy[RealPath(file)]; l != nil; l = k.survey.includedBy[l.dir] {
		layers = append(layers, Layer{Dir: l.dir, File: l.file})
	}
	return layers
}

// Reads reports whether the build depends on a file.
func (k *Kustomization) Reads(file string) bool { return k.survey.files.texts[RealPath(file)] != nil }

// Owns reports whether the tree's owner may edit a file.
func (k *Kustomization) Owns(file string) bool { return OwnedWith(k.Dir, file) }

// OwnedWith reports whether a folder's owner may edit a file: it is in the same repository, not vendored, and not read-only.
func OwnedWith(dir, file string) bool {
	path, root := RealPath(file), RealPath(dir)
	info, err := os.Stat(path)
	if err != nil || info.Mode().Perm()&0o200 == 0 {
		return false
	}
	// A submodule has a .git of its own.
	if repositoryOf(filepath.Dir(path)) != repositoryOf(root) {
		return false
	}
	fromRoot, err := filepath.Rel(root, path)
	return err == nil && !slices.ContainsFunc(strings.Split(filepath.ToSlash(fromRoot), "/"), isVendorFolder)
}

// AsWritten returns the objects of one file, before any prefix, namespace or patch.
func (k *Kustomization) AsWritten(file string) suggest.Evidence {
	// The build has parsed it. If this does not, there are no objects to give.
	found, _ := parse(k.survey.files.texts[RealPath(file)], suggest.Source{Origin: suggest.OriginManifests, File: file})
	return found
}

// PatchFile is a file, and the folder of the kustomization that applies it.
type PatchFile struct{ Path, Dir string }

// PatchFiles returns the files that may hold a patch, kustomizations included, the last to be applied first.
func (k *Kustomization) PatchFiles() []PatchFile {
	var files []PatchFile
	for _, l := range slices.Backward(k.survey.layers) {
		files = append(files, PatchFile{l.file, l.dir})
		for _, reference := range slices.Backward(l.references()) {
			path := l.resolve(reference)
			if k.survey.files.texts[path] != nil && !k.survey.files.resources.Has(path) {
				files = append(files, PatchFile{path, l.dir})
			}
		}
	}
	return files
}
