package patch

import (
	"maps"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/rbactriage/rbactriage/internal/manifest"
	"github.com/rbactriage/rbactriage/internal/rbac"
	"github.com/rbactriage/rbactriage/suggest"
)

// mostOverlaysProved keeps a patch quick in a repository with an overlay for each of hundreds of clusters.
const mostOverlaysProved = 50

// overlayFault is the harm that an edit would do to an overlay that shares its file.
type overlayFault struct {
	dir  string
	harm string
}

func (f *overlayFault) Error() string { return "in " + f.dir + " it would " + f.harm }

// checkOtherOverlays builds the overlays that share an edited file. ours is what the draft gives where it is meant to.
func (p *patcher) checkOtherOverlays(d *draft, ours *suggest.Evidence, grants []suggest.Grant) error {
	edited := d.overlay()
	for _, other := range p.overlaysReading(slices.Sorted(maps.Keys(edited))) {
		theirs, err := other.Render(edited)
		if err != nil {
			return &overlayFault{other.Dir, "break the build: " + err.Error()}
		}
		if harm := p.harmTo(other.Objects(), &theirs, ours, grants); harm != "" {
			return &overlayFault{other.Dir, harm}
		}
	}
	return nil
}

// overlaysReading leaves out the overlays that are proved already, and those that did not build before.
func (p *patcher) overlaysReading(files []string) []*manifest.Kustomization {
	var own, dirs []string
	for _, part := range p.deployment.Parts {
		if tree, is := part.Tree.(*manifest.Kustomization); is {
			own = append(own, manifest.RealPath(tree.Dir))
			dirs = append(dirs, tree.OverlaysAround(files)...)
		}
	}
	slices.Sort(dirs)
	dirs = slices.Compact(dirs)
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return slices.Contains(own, manifest.RealPath(dir)) })
	var reading []*manifest.Kustomization
	for _, dir := range dirs[:min(len(dirs), mostOverlaysProved)] {
		if _, isOpen := p.overlays[dir]; !isOpen {
			p.overlays[dir] = manifest.OpenOverlay(dir)
		}
		if other := p.overlays[dir]; other != nil && slices.ContainsFunc(files, other.Reads) {
			reading = append(reading, other)
		}
	}
	return reading
}

// harmTo is empty if all that changes in another overlay is that its own copy of a subject gains the grants.
func (p *patcher) harmTo(before, after, ours *suggest.Evidence, grants []suggest.Grant) string {
	permissionsIn := func(e suggest.Evidence) map[suggest.Request]bool {
		return suggest.NewAuthorizer(e, p.options.Namespace).Permissions(p.users...)
	}
	had, has := permissionsIn(*before), permissionsIn(*after)
	if lost := suggest.Gained(has, had); len(lost) > 0 {
		return "take from " + described(lost)
	}
	subjects, actions := map[rbac.Identity]bool{}, map[suggest.Request]bool{}
	for _, g := range grants {
		subjects[rbac.Identify(g.User)], actions[actionOf(g.Request)] = true, true
	}
	strangers := *after
	for id := range subjects {
		strangers.Bindings = withoutCopiesOf(id, ours, &strangers)
	}
	extra := suggest.Gained(had, permissionsIn(strangers))
	if len(extra) == 0 {
		extra = slices.DeleteFunc(suggest.Gained(had, has), func(r suggest.Request) bool { return actions[actionOf(r)] })
	}
	if len(extra) > 0 {
		return "also give " + described(extra)
	}
	return ""
}

// actionOf drops what an overlay may rename.
func actionOf(r suggest.Request) suggest.Request {
	r.User, r.Namespace, r.Name = "", "", ""
	return r
}

// withoutCopiesOf gives another overlay's bindings, less a subject under whatever name it has there.
func withoutCopiesOf(id rbac.Identity, ours, theirs *suggest.Evidence) []suggest.Binding {
	copies := copiesOf(id, ours, theirs)
	bindings := slices.Clone(theirs.Bindings)
	for i := range bindings {
		bindings[i].Subjects = slices.DeleteFunc(slices.Clone(bindings[i].Subjects), func(s rbacv1.Subject) bool {
			return slices.ContainsFunc(copies, func(known rbacv1.Subject) bool { return mayBe(s, known) })
		})
	}
	return bindings
}

// copiesOf finds the subjects that another overlay builds from the same lines as this one.
func copiesOf(id rbac.Identity, ours, theirs *suggest.Evidence) []rbacv1.Subject {
	copies := []rbacv1.Subject{id.Subject()}
	for _, own := range ours.Accounts {
		if !mayBe(accountSubject(own), id.Subject()) {
			continue
		}
		for _, other := range theirs.Accounts {
			if other.Source == own.Source {
				copies = append(copies, accountSubject(other))
			}
		}
	}
	for _, own := range ours.Bindings {
		at := slices.IndexFunc(own.Subjects, func(s rbacv1.Subject) bool { return mayBe(s, id.Subject()) })
		if at < 0 {
			continue
		}
		for _, other := range theirs.Bindings {
			// A patch may have put other subjects there.
			if other.Source == own.Source && len(other.Subjects) == len(own.Subjects) && other.Subjects[at].Kind == own.Subjects[at].Kind {
				copies = append(copies, other.Subjects[at])
			}
		}
	}
	return copies
}

func accountSubject(a suggest.Account) rbacv1.Subject {
	return rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Name: a.Name, Namespace: a.Namespace}
}
