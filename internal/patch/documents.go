package patch

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/rbactriage/rbactriage/internal/report"
	"github.com/rbactriage/rbactriage/suggest"
)

// addDocuments puts objects in the home file, where kustomize will find them, or else in a new file beside it.
func (set fileSet) addDocuments(objects []suggest.Object, homeName string) {
	documents := report.Manifests(objects)
	home := set.open(homeName)
	switch {
	case home.editable && home.endsInNewline():
		home.insert(len(home.lines), "---\n"+documents)
	case home.editable && !strings.HasPrefix(home.lines[0], byteOrderMark):
		// Adding to the end would change the last line.
		home.insert(0, documents+"---\n")
	case home.exists:
		set.create(filepath.Dir(homeName), objects[0].Metadata.Name).insert(0, documents)
	default:
		set.create(".", objects[0].Metadata.Name).insert(0, documents)
	}
}

// create returns a YAML file whose name is not yet taken in dir.
func (set fileSet) create(dir, name string) *file {
	stem := filepath.Join(absolute(dir), name)
	for set.open(stem + ".yaml").exists {
		stem += "-new"
	}
	return set.open(stem + ".yaml")
}

// homeFor picks the manifest that new objects belong beside: one that binds the same subject,
// or else one that declares its account, or else any with RBAC in it. It is empty if there is none.
func homeFor(objects []suggest.Object, evidence *suggest.Evidence) string {
	lastBinding := objects[len(objects)-1]
	subject := lastBinding.Subjects[0].Name
	isSubject := func(s rbacv1.Subject) bool { return s.Name == subject }
	var accountFile, anyFile string
	for _, binding := range evidence.Bindings {
		if binding.Origin != suggest.OriginManifests {
			continue
		}
		if slices.ContainsFunc(binding.Subjects, isSubject) {
			return binding.File
		}
		anyFile = cmp.Or(anyFile, binding.File)
	}
	for _, account := range evidence.Accounts {
		if account.Origin != suggest.OriginManifests {
			continue
		}
		if account.Name == subject {
			accountFile = account.File
		}
		anyFile = cmp.Or(anyFile, account.File)
	}
	for _, role := range evidence.Roles {
		if role.Origin == suggest.OriginManifests {
			anyFile = cmp.Or(anyFile, role.File)
		}
	}
	return cmp.Or(accountFile, anyFile)
}
