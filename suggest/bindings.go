package suggest

import (
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/rbactriage/rbactriage/internal/builtin"
)

// The causes in which the right rule exists and its binding is at fault.

// withCorrection recommends the denied rule, and offers the edit in place with all that it would change.
func (p *planner) withCorrection(x *problem, diagnosis proposal, edit, adds, removes string) []proposal {
	diagnosis.steps = append(diagnosis.steps, edit)
	correction := proposal{
		variant: VariantCorrect, cause: diagnosis.cause, remedy: RemedyChange, assumptions: diagnosis.assumptions,
		summary: "Or correct it in place. " + edit,
		steps:   []string{"That would add: " + adds + ".", "It would remove: " + removes + "."},
	}
	return append(p.grant(x, diagnosis), correction)
}

func (h holding) allRules(namespace string) string {
	return "all of " + h.roleName() + " " + where(namespace) + ": " + describeRules(h.rules()...)
}

func wrongSubject(p *planner, x *problem) []proposal {
	id, r := x.id, x.denied[0]
	if id.account == "" || id.account == "default" {
		return nil
	}
	for _, h := range remembered(&p.about(id).namesakes, func() []holding { return p.namesakeBindings(id) }) {
		if !h.reaches(r) || !anyAllows(h.rules(), r) {
			continue
		}
		for _, subject := range h.binding.Subjects {
			c, elsewhere := proposal{cause: CauseWrongSubject}, h.accountNamespace(subject, id)
			var edit, other string
			switch {
			case subject.Kind == rbacv1.UserKind && among(subject.Name, id.account, id.String()):
				c.summary = fmt.Sprintf("%s would allow this, but it names a User %q, not the service account.", h, subject.Name)
				edit = fmt.Sprintf("Its subject is {kind: User, name: %s}; it should be {kind: ServiceAccount, name: %s, namespace: %s}.", subject.Name, id.account, id.namespace)
				other = "any user called " + subject.Name
			case subject.Kind == rbacv1.ServiceAccountKind && subject.Name == id.account && elsewhere != id.namespace && !p.accountExists(elsewhere, id.account, id):
				c.summary = fmt.Sprintf("%s would allow this, but it names %s in namespace %s, and the account is in %s.", h, id.account, elsewhere, id.namespace)
				c.assumptions = p.assumeAbsent(fmt.Sprintf("there is no service account %s:%s", elsewhere, id.account))
				edit = fmt.Sprintf("Its subject has namespace: %s; it should be namespace: %s.", elsewhere, id.namespace)
				other = elsewhere + ":" + id.account
			default:
				continue
			}
			return p.withCorrection(x, c, edit, h.allRules(h.namespace), "the same from "+other)
		}
	}
	return nil
}

// namesakeBindings have a subject with the account's name, and none that is the account.
func (p *planner) namesakeBindings(id identity) []holding {
	var found []holding
	for _, b := range slices.Concat(p.all.bySubject[id.account], p.all.bySubject[id.String()]) {
		if h := p.all.resolve(b, id); !slices.ContainsFunc(b.Subjects, func(s rbacv1.Subject) bool { return h.names(s, id) }) {
			found = append(found, h)
		}
	}
	return found
}

func needsClusterBinding(p *planner, x *problem) []proposal {
	r := x.denied[0]
	scope := p.claimedScopeOf(r)
	// Only a cluster-scoped kind is reached at cluster scope by any verb but list and watch.
	implied := scope == builtin.UnknownScope && !r.isListOrWatch()
	if r.Namespace != "" || scope != builtin.ClusterScoped && !implied {
		return nil
	}
	bindings := p.all.roleBindingsAllowing(r)
	if len(bindings) == 0 {
		return nil
	}
	h, target := bindings[0], r.groupResource()
	if r.Path != "" {
		target = r.Path
	}
	c := proposal{cause: CauseNeedsClusterBinding, summary: fmt.Sprintf("%s grants %s, but that belongs to no namespace, so a RoleBinding does nothing for it.", h, target)}
	edit := "It has kind: RoleBinding; it would have to be kind: ClusterRoleBinding, to a ClusterRole."
	return p.withCorrection(x, c, edit, h.allRules(""), "nothing")
}

func wrongBindingNamespace(p *planner, x *problem) []proposal {
	r := x.denied[0]
	bindings := p.all.roleBindingsAllowing(r)
	if r.Namespace == "" || len(bindings) == 0 || p.all.allowing(r) != nil {
		return nil
	}
	h := bindings[0]
	c := proposal{cause: CauseWrongBindingNamespace, summary: fmt.Sprintf("%s allows this only in %s, and the request is in %s.", h, h.namespace, r.Namespace)}
	edit := fmt.Sprintf("It has metadata.namespace: %s; for this request it should be %s.", h.namespace, r.Namespace)
	if h.role.Kind == KindRole {
		edit += " So should its Role."
	}
	return p.withCorrection(x, c, edit, h.allRules(r.Namespace), "the same in namespace "+h.namespace)
}
