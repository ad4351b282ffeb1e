package suggest

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/rbactriage/rbactriage/internal/rbac"
)

// Object is a Role, ClusterRole, RoleBinding or ClusterRoleBinding. It marshals to that manifest, with no empty fields.
type Object struct {
	APIVersion string              `json:"apiVersion"`
	Kind       ObjectKind          `json:"kind"`
	Metadata   Metadata            `json:"metadata"`
	Rules      []rbacv1.PolicyRule `json:"rules,omitempty"`
	RoleRef    *rbacv1.RoleRef     `json:"roleRef,omitempty"`
	Subjects   []rbacv1.Subject    `json:"subjects,omitempty"`
	// Extends is set on a role whose rules could go into the subject's own role
	// instead, without reaching anyone else. It is that role's manifest.
	Extends Source `json:"-"`
}

// Metadata is the part of ObjectMeta that a fix sets.
type Metadata struct {
	Name      string            `json:"name"`
	Namespace string            `json:"namespace,omitempty"`
	Labels    map[string]string `json:"labels"`
}

// ObjectKind is one of RBAC's four kinds.
type ObjectKind string

// The kinds.
const (
	KindRole               ObjectKind = "Role"
	KindClusterRole        ObjectKind = "ClusterRole"
	KindRoleBinding        ObjectKind = "RoleBinding"
	KindClusterRoleBinding ObjectKind = "ClusterRoleBinding"
)

// The labels on every object, by which `kubectl delete -l` undoes fixes.
const (
	LabelManagedBy = "app.kubernetes.io/managed-by"
	LabelSubject   = "rbactriage/subject"
)

func (o Object) String() string {
	return place{kind: o.Kind, namespace: o.Metadata.Namespace, name: o.Metadata.Name}.String()
}

func roleKindIn(namespace string) ObjectKind {
	if namespace == "" {
		return KindClusterRole
	}
	return KindRole
}

// Objects returns the objects of the recommended fixes, each once.
func (p Plan) Objects() []Object {
	var all []Object
	seen := map[string]bool{}
	for _, fix := range p.Fixes {
		for _, object := range fix.Objects {
			if fix.Recommended && !seen[object.String()] {
				seen[object.String()] = true
				all = append(all, object)
			}
		}
	}
	return all
}

// Rules merges grants of one scope into as few rules as it can without allowing
// anything more. Two rules merge only when they differ in one field alone.
func Rules(grants []Grant) []rbacv1.PolicyRule {
	permissions := make([]rbac.Request, len(grants))
	for i, g := range grants {
		permissions[i] = rbac.Request(g.Request)
	}
	return rbac.Merge(permissions)
}

// rolesFor gives each namespace of the grants its own role and binding.
func rolesFor(id rbac.Identity, grants []Grant) []Object {
	byNamespace := map[string][]Grant{}
	for _, g := range grants {
		byNamespace[g.Namespace] = append(byNamespace[g.Namespace], g)
	}
	var objects []Object
	for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
		kind, rules := roleKindIn(namespace), Rules(byNamespace[namespace])
		role := newObject(kind, id, namespace, rules, "")
		role.Rules = rules
		binding := bindingTo(id, namespace, kind, role.Metadata.Name)
		binding.Metadata = role.Metadata
		objects = append(objects, role, binding)
	}
	return objects
}

func bindingTo(id rbac.Identity, namespace string, roleKind ObjectKind, role string) Object {
	kind := KindRoleBinding
	if namespace == "" {
		kind = KindClusterRoleBinding
	}
	binding := newObject(kind, id, namespace, nil, string(roleKind)+"/"+role)
	binding.RoleRef = &rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: string(roleKind), Name: role}
	binding.Subjects = []rbacv1.Subject{id.Subject()}
	return binding
}

// newObject names an object after its content. `kubectl apply` replaces a
// role's rules, so a later fix under the same name would undo an earlier one.
func newObject(kind ObjectKind, id rbac.Identity, namespace string, rules []rbacv1.PolicyRule, roleRef string) Object {
	const maxName, prefix = 63, "rbactriage-"
	content := []string{id.User, roleRef}
	for _, rule := range rules {
		content = append(content, rbac.Key(rule))
	}
	// The kind is hashed too, so that a Role and a ClusterRole never share a name.
	hash := digest(append(content, string(kind))...)
	short := cmp.Or(id.Account, id.User)
	return Object{
		APIVersion: rbacv1.SchemeGroupVersion.String(),
		Kind:       kind,
		Metadata: Metadata{
			Name:      prefix + slug(short, maxName-len(prefix)-len(hash)-1) + "-" + hash,
			Namespace: namespace,
			Labels:    map[string]string{LabelManagedBy: "rbactriage", LabelSubject: subjectLabel(id)},
		},
	}
}

// subjectLabel is NAMESPACE.NAME for a service account. Any other form carries a hash, so that no two subjects share one.
func subjectLabel(id rbac.Identity) string {
	const maxLabel = 63
	if plain := id.Namespace + "." + id.Account; id.Account != "" && len(plain) <= maxLabel {
		return plain
	}
	hash := digest(id.User)
	return slug(id.String(), maxLabel-len(hash)-1) + "_" + hash
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x02")))
	return hex.EncodeToString(sum[:5])
}

func slug(text string, most int) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	joined := strings.Join(words, "-")
	if joined == "" {
		return "user"
	}
	return strings.TrimRight(joined[:min(len(joined), most)], "-")
}
