package suggest

import (
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/rbactriage/rbactriage/internal/rbac"
)

// wrongSubject finds a binding that would allow the request, and names the account wrongly.
func wrongSubject(p *planner, d *demand) diagnosis {
	if !d.id.IsAccount() || d.id.Account == rbac.DefaultAccount {
		return nil
	}
	namesakes := p.subjectOf(d.id).namesakes.get(func() []holding { return p.namesakeBindings(d.id) })
	for _, h := range namesakes {
		if !h.reaches(d.first) || !h.allows(d.first) {
			continue
		}
		for _, subject := range h.binding.Subjects {
			if found := p.misnaming(d, h, subject); found != nil {
				return found
			}
		}
	}
	return nil
}

// namesakeBindings have a subject with the account's name, and none that is the account.
func (p *planner) namesakeBindings(id rbac.Identity) []holding {
	var found []holding
	for _, b := range slices.Concat(p.all.bySubject[id.Account], p.all.bySubject[id.String()]) {
		if h := p.all.resolve(b, id); !h.binds(id) {
			found = append(found, h)
		}
	}
	return found
}

// misnaming returns nil unless one of a binding's subjects was meant to be the account.
func (p *planner) misnaming(d *demand, h holding, subject rbacv1.Subject) diagnosis {
	found := shortfall{demand: d, cause: CauseWrongSubject}
	var edit correction
	switch {
	case subject.Kind == rbacv1.UserKind && among(subject.Name, d.id.Account, d.id.String()):
		found.gist = gistOf(boundAsUser{h.bindingPlace(), subject.Name})
		edit = h.rebinding(gistOf(subjectKindEdit{subject.Name, d.id}), d.User, h.namespace)
		edit.removes = say("the same from any user called %s", subject.Name)
	case subject.Kind == rbacv1.ServiceAccountKind && subject.Name == d.id.Account:
		other := rbac.ServiceAccount(h.accountNamespace(subject, d.id), d.id.Account)
		if other == d.id || p.accountExists(other, d.id) {
			return nil
		}
		found.gist = gistOf(boundElsewhere{h.bindingPlace(), other, d.id})
		found.assumptions = p.assumeAbsent(say("there is no service account %s", other))
		edit = h.rebinding(gistOf(subjectNamespaceEdit{other.Namespace, d.id.Namespace}), d.User, h.namespace)
		edit.removes = say("the same from %s", other)
	default:
		return nil
	}
	return found.correctable(edit)
}

type boundAsUser struct {
	binding place
	user    string
}

func (g boundAsUser) String() string {
	return fmt.Sprintf("%s would allow this, but it names a User %q, not the service account.", g.binding, g.user)
}

type subjectKindEdit struct {
	user string
	id   rbac.Identity
}

func (e subjectKindEdit) String() string {
	return fmt.Sprintf("Its subject is {kind: User, name: %s}; it should be {kind: ServiceAccount, name: %s, namespace: %s}.", e.user, e.id.Account, e.id.Namespace)
}

type boundElsewhere struct {
	binding   place
	other, id rbac.Identity
}

func (g boundElsewhere) String() string {
	return fmt.Sprintf("%s would allow this, but it names %s in namespace %s, and the account is in %s.", g.binding, g.id.Account, g.other.Namespace, g.id.Namespace)
}

type subjectNamespaceEdit struct{ was, want string }

func (e subjectNamespaceEdit) String() string {
	return fmt.Sprintf("Its subject has namespace: %s; it should be namespace: %s.", e.was, e.want)
}
