// Package markers adds rules to a role that controller-gen generates from +kubebuilder:rbac comments.
//
// It runs no generator. It models what each release of controller-gen writes,
// and trusts a model only if that reproduces the role's present rules byte for
// byte from the present markers. The same model then writes the new rules.
package markers

import (
	"errors"
	"path/filepath"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rbactriage/rbactriage/internal/rbac"
)

var (
	// ErrNotGenerated says that a role is written by hand.
	ErrNotGenerated = errors.New("no markers generate it")
	// ErrOutOfStep says that an edit to a role would be lost, or would bring other changes, when it is next generated.
	ErrOutOfStep = errors.New("it comes from +kubebuilder:rbac markers, but is not what they generate now")
)

// Reader returns a file's text, which is empty if it cannot be read.
type Reader func(path string) string

// Role is a generated role, and the markers that it comes from.
type Role struct {
	path    string
	written writtenRole
	markers []marker
	release release
	read    Reader
}

// Find returns the role that starts on a line of a file, whose path is absolute.
func Find(path string, line int, read Reader) (*Role, error) {
	module := moduleAbove(path)
	if module == "" {
		return nil, ErrNotGenerated
	}
	written, ok := readRole(path, read(path), line)
	if !ok {
		return nil, ErrNotGenerated
	}
	all := written.inScope(scan(module, read))
	candidates := [][]marker{all}
	if written.looksGenerated {
		// A role may have a name of its own, and a module may generate several, each from some of its packages.
		named := slices.DeleteFunc(slices.Clone(all), func(m marker) bool { return m.value(keyRoleName) == "" })
		candidates = append(candidates, named, written.fromCoveredPackages(all))
	}
	// A small role may be the same in every release, so the pinned one goes first.
	likeliest := append([]release{pinnedRelease(module, read)}, releases...)
	for _, markers := range candidates {
		for _, r := range likeliest {
			if layoutOf(written.rulesText).write(r.generate(markers)) == written.rulesText {
				return &Role{path: path, written: written, markers: markers, release: r, read: read}, nil
			}
		}
	}
	if written.looksGenerated && written.comesMostlyFrom(all) {
		return nil, ErrOutOfStep
	}
	return nil, ErrNotGenerated
}

// inScope keeps the markers that could be this role's.
func (w writtenRole) inScope(markers []marker) []marker {
	return slices.DeleteFunc(markers, func(m marker) bool {
		name := m.value(keyRoleName)
		isAnothers := name != "" && name != w.Name
		return isAnothers || m.value(keyNamespace) != w.Namespace
	})
}

// fromCoveredPackages leaves out each package that asks for something that the role lacks.
func (w writtenRole) fromCoveredPackages(markers []marker) []marker {
	held := permissions(w.Rules...)
	foreign := sets.New[string]()
	for _, m := range markers {
		for permission := range permissions(m.rule()) {
			anyVerb := permission
			anyVerb.Verb = rbacv1.VerbAll
			if !held.HasAny(permission, anyVerb) {
				foreign.Insert(m.pkg())
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(markers), func(m marker) bool { return foreign.Has(m.pkg()) })
}

// comesMostlyFrom tells a generated role that has drifted from one that only shares some rules with the markers.
func (w writtenRole) comesMostlyFrom(markers []marker) bool {
	held := permissions(w.Rules...)
	marked := permissions(joinsVerbs.generate(markers)...)
	return 2*held.Intersection(marked).Len() > held.Len()
}

func (m marker) pkg() string { return filepath.Dir(m.file) }

func permissions(rules ...rbacv1.PolicyRule) sets.Set[rbac.Request] {
	all := sets.New[rbac.Request]()
	for _, rule := range rules {
		all.Insert(rbac.Expand(rule, "", "")...)
	}
	return all
}
