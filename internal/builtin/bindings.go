package builtin

import (
	_ "embed"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/rbactriage/rbactriage/internal/table"
)

// Binding is a default binding of one user or service account.
type Binding struct {
	User string
	// Namespace is empty for a ClusterRoleBinding. Otherwise Role is a Role there.
	Namespace, Role string
}

// Check implements table.Row.
func (b Binding) Check() error { return table.Filled(b.User, b.Role) }

//go:embed bindings.tsv
var bindingTable string

// Bindings lists the bindings that the API server creates by itself, except those to groups.
var Bindings = table.Lazy[Binding]("bindings.tsv", bindingTable)

// Rules returns the rules of the binding's role.
func (b Binding) Rules() []rbacv1.PolicyRule {
	for _, role := range Roles() {
		if role.Name == b.Role && role.Namespace == b.Namespace {
			return role.Rules
		}
	}
	return nil
}
