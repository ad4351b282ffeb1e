package manifest

import "github.com/rbactriage/rbactriage/suggest"

// Kustomization is a folder that Kustomize builds.
type Kustomization struct{}

// Render implements [Tree].
func (*Kustomization) Render(Overlay) (suggest.Evidence, error) { return suggest.Evidence{}, nil }

// openKustomizations returns the folders to build, and says which files are theirs. covers takes a path spelled as dirs are.
func openKustomizations([]string, func(error)) (roots []*Kustomization, covers func(path string) bool) {
	return nil, func(string) bool { return false }
}
