package manifest

import (
	"fmt"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/rbactriage/rbactriage/suggest"
)

// Kustomization is a folder that Kustomize builds. Nothing is fetched or run to render it.
type Kustomization struct {
	// Dir is the folder, as the user would name it.
	Dir string
	// survey and unpatched are from the build without an overlay.
	survey    *survey
	unpatched suggest.Evidence
	// neighbours are the repository's kustomizations, read when first needed.
	neighbours layerGraph
	// overlays are those that include it, built when first needed.
	overlays []*Kustomization
}

// Render builds the folder as kubectl kustomize would. Each object's source is the file that declares it.
func (k *Kustomization) Render(overlay Overlay) (suggest.Evidence, error) {
	if len(overlay) == 0 {
		var copied suggest.Evidence
		Merge(&copied, &k.unpatched)
		return copied, nil
	}
	_, found, err := build(k.Dir, overlay)
	return found, err
}

// Objects are those of the folder as it is on disk. They must not be changed.
func (k *Kustomization) Objects() *suggest.Evidence { return &k.unpatched }

// builtOverlays passes over those that do not build, since nobody asked for them.
func (k *Kustomization) builtOverlays() []*Kustomization {
	if k.overlays != nil {
		return k.overlays
	}
	k.overlays = []*Kustomization{}
	others := k.OtherOverlays(k.Dir)
	tops := k.neighbours.tops()
	for _, dir := range others {
		if !slices.Contains(tops, RealPath(dir)) {
			continue
		}
		if overlay := OpenOverlay(dir); overlay != nil {
			k.overlays = append(k.overlays, overlay)
		}
	}
	return k.overlays
}

// OpenOverlay builds a folder that the user did not name. It is nil if that fails.
func OpenOverlay(dir string) *Kustomization {
	s, found, err := build(dir, nil)
	if err != nil {
		return nil
	}
	return &Kustomization{Dir: dir, survey: s, unpatched: found}
}

// openKustomizations builds those of the folders that no other includes, or only the first if it holds all the others.
// covers reports whether a file belongs to a build, and so must not be read by itself as well.
func openKustomizations(dirs []string, warn func(error)) (roots []*Kustomization, covers func(path string) bool) {
	graph := readGraph(dirs)
	built := coverage{read: sets.New[string](), folders: map[string]bool{}}
	for _, dir := range rootsAmong(dirs, graph) {
		s, found, err := build(dir, nil)
		if err != nil {
			warn(fmt.Errorf("read %s as plain files, because it does not build: %w", dir, err))
			built.addFailure(RealPath(dir), graph)
			continue
		}
		roots = append(roots, &Kustomization{Dir: dir, survey: s, unpatched: found})
		built.add(s)
	}
	for dir := range graph {
		// What is left is a component that nothing uses, or lies inside the one root.
		if _, known := built.folders[dir]; !known {
			built.folders[dir] = len(roots) > 0
		}
	}
	return roots, built.covers
}

func rootsAmong(dirs []string, graph layerGraph) []string {
	isComponent := func(dir string) bool { return graph[RealPath(dir)].Kind == types.ComponentKind }
	isBeside := func(dir string) bool { return !IsIn(dirs[0], dir) }
	if !slices.ContainsFunc(dirs, isBeside) && !isComponent(dirs[0]) {
		return dirs[:1]
	}
	tops := graph.tops()
	return slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
		return isComponent(dir) || !slices.Contains(tops, RealPath(dir))
	})
}

// coverage is what the builds account for.
type coverage struct {
	read sets.Set[string]
	// folders says of a kustomization's folder whether a build that succeeded includes it.
	folders map[string]bool
}

func (c coverage) add(s *survey) {
	for path := range s.files.texts {
		c.read.Insert(path)
	}
	for _, l := range s.layers {
		c.folders[l.dir] = true
	}
}

func (c coverage) addFailure(root string, graph layerGraph) {
	for dir := range graph.reach(root).Insert(root) {
		if graph[dir] != nil && !c.folders[dir] {
			c.folders[dir] = false
		}
	}
}

// covers goes by the nearest kustomization above a file: Kustomize deploys nothing that is not listed.
func (c coverage) covers(path string) bool {
	if c.read.Has(RealPath(path)) {
		return true
	}
	for dir := RealPath(filepath.Dir(path)); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if isBuilt, known := c.folders[dir]; known {
			return isBuilt
		}
	}
	return false
}
