package suggest

import (
	"cmp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/rbactriage/rbactriage/internal/builtin"
)

// policy evaluates roles and bindings as the API server's RBAC authorizer does.
type policy struct {
	defaultNamespace string
	roles            map[objectKey]*Role
	clusterRoles     []*Role
	// bySubject finds bindings by a subject's name, whatever its kind. byRole finds them by their roleRef's name.
	bySubject, byRole map[string][]*Binding
	held              map[string]*holdings
	aggregated        map[*Role][]rbacv1.PolicyRule
}

type objectKey struct {
	kind            ObjectKind
	namespace, name string
}

// holding is a binding as it applies to one subject.
type holding struct {
	policy  *policy
	binding *Binding
	// namespace is empty for a ClusterRoleBinding. role is nil if it is not known.
	namespace string
	role      *Role
}

// newPolicy indexes the objects of these origins. Of two with one name, the earlier origin's stands.
func newPolicy(e *Evidence, defaultNamespace string, origins ...Origin) *policy {
	p := &policy{
		defaultNamespace: defaultNamespace, roles: map[objectKey]*Role{}, bySubject: map[string][]*Binding{}, byRole: map[string][]*Binding{},
		held: map[string]*holdings{}, aggregated: map[*Role][]rbacv1.PolicyRule{},
	}
	seen := map[objectKey]Origin{}
	for _, origin := range origins {
		for i := range e.Bindings {
			b := &e.Bindings[i]
			key := objectKey{b.Kind, b.Namespace, b.Name}
			if first, known := seen[key]; b.Origin == origin && (!known || first == origin && origin != OriginPasted) {
				seen[key] = origin
				p.addBinding(b)
			}
		}
		for i := range e.Roles {
			if e.Roles[i].Origin == origin {
				p.addRole(&e.Roles[i])
			}
		}
	}
	if !p.empty() && (!e.Complete || !slices.Contains(origins, OriginCluster)) {
		for _, r := range builtin.Roles() {
			kind := (&readyRole{r}).kind()
			p.addRole(&Role{Source: Source{Origin: originDefault}, Kind: kind, Name: r.Name, Namespace: r.Namespace, Labels: r.Labels, Rules: r.Rules, Aggregation: r.Aggregation})
		}
	}
	return p
}

func (p *policy) addBinding(b *Binding) {
	p.byRole[b.RoleRef.Name] = append(p.byRole[b.RoleRef.Name], b)
	for _, subject := range b.Subjects {
		if list := p.bySubject[subject.Name]; len(list) == 0 || list[len(list)-1] != b {
			p.bySubject[subject.Name] = append(list, b)
		}
	}
}

func (p *policy) addRole(r *Role) {
	key := objectKey{r.Kind, r.Namespace, r.Name}
	if r.Kind == KindClusterRole {
		key.namespace = ""
	}
	if p.roles[key] != nil {
		return
	}
	if p.roles[key] = r; r.Kind == KindClusterRole {
		p.clusterRoles = append(p.clusterRoles, r)
	}
}

func (p *policy) empty() bool { return len(p.byRole) == 0 }

func (p *policy) namespaceFor(written string, viewer identity) string {
	return cmp.Or(written, p.defaultNamespace, viewer.namespace, metav1.NamespaceDefault)
}

// resolve finds a binding's namespace and role.
func (p *policy) resolve(b *Binding, viewer identity) holding {
	h := holding{policy: p, binding: b}
	if b.Kind == KindRoleBinding {
		h.namespace = p.namespaceFor(b.Namespace, viewer)
	}
	switch {
	case b.RoleRef.Kind == string(KindClusterRole):
		h.role = p.roles[objectKey{KindClusterRole, "", b.RoleRef.Name}]
	case h.namespace != "":
		if h.role = p.roles[objectKey{KindRole, h.namespace, b.RoleRef.Name}]; h.role == nil && h.namespace == p.namespaceFor("", viewer) {
			h.role = p.roles[objectKey{KindRole, "", b.RoleRef.Name}]
		}
	}
	return h
}

// accountNamespace is the namespace of one of the binding's ServiceAccount subjects.
func (h holding) accountNamespace(subject rbacv1.Subject, viewer identity) string {
	return h.policy.namespaceFor(cmp.Or(subject.Namespace, h.namespace), viewer)
}

// names reports whether a subject is the identity itself, and not a group of it.
func (h holding) names(subject rbacv1.Subject, id identity) bool {
	return subject.Kind == rbacv1.UserKind && subject.Name == id.user ||
		subject.Kind == rbacv1.ServiceAccountKind && subject.Name == id.account && h.accountNamespace(subject, id) == id.namespace
}

func (h holding) reaches(r Request) bool {
	return h.namespace == "" || h.namespace == r.Namespace && r.Path == ""
}

func (h holding) rules() []rbacv1.PolicyRule {
	switch {
	case h.role == nil:
		return nil
	case h.role.Aggregation == nil || h.role.Origin == OriginCluster: // The cluster has done its own aggregation.
		return h.role.Rules
	}
	rules, ok := h.policy.aggregated[h.role]
	if !ok {
		rules = h.policy.aggregate(h.role, map[*Role]bool{})
		h.policy.aggregated[h.role] = rules
	}
	return rules
}

func (p *policy) aggregate(role *Role, visited map[*Role]bool) []rbacv1.PolicyRule {
	if visited[role] = true; role.Aggregation == nil {
		return role.Rules
	}
	var rules []rbacv1.PolicyRule
	for _, part := range p.clusterRoles {
		if !visited[part] && role.selects(part) {
			rules = append(rules, p.aggregate(part, visited)...)
		}
	}
	return rules
}

// isManaged reports whether the API server or the aggregation controller writes the role.
func (r *Role) isManaged() bool {
	return r.Origin == originDefault || r.Aggregation != nil || r.Labels["kubernetes.io/bootstrapping"] != ""
}

func (r *Role) selects(part *Role) bool {
	return r.Aggregation != nil && slices.ContainsFunc(r.Aggregation.ClusterRoleSelectors, func(s metav1.LabelSelector) bool {
		selector, err := metav1.LabelSelectorAsSelector(&s)
		return err == nil && selector.Matches(labels.Set(part.Labels))
	})
}

func (h holding) String() string {
	return objectName(h.binding.Kind, h.namespace, h.binding.Name) + h.binding.suffix()
}

func (h holding) roleName() string {
	name := objectName(ObjectKind(h.binding.RoleRef.Kind), "", h.binding.RoleRef.Name)
	if h.binding.RoleRef.Kind == string(KindRole) {
		name = objectName(KindRole, h.namespace, h.binding.RoleRef.Name)
	}
	if h.role != nil {
		name += h.role.suffix()
	}
	return name
}
