// Package rbac is RBAC itself: identities, which rule allows a request, and merging and expanding rules.
package rbac

import (
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// AccountPrefix starts the user name of every service account.
const AccountPrefix = "system:serviceaccount:"

// DefaultAccount is the account of a pod that names none.
const DefaultAccount = "default"

// Identity is a user name, split if it is a service account's.
type Identity struct {
	User, Namespace, Account string
}

// Identify splits a user name.
func Identify(user string) Identity {
	id := Identity{User: user}
	if rest, ok := strings.CutPrefix(user, AccountPrefix); ok {
		id.Namespace, id.Account, _ = strings.Cut(rest, ":")
	}
	return id
}

// ServiceAccount returns an account's identity.
func ServiceAccount(namespace, name string) Identity {
	return Identity{User: AccountPrefix + namespace + ":" + name, Namespace: namespace, Account: name}
}

// IsAccount reports whether it is a service account.
func (id Identity) IsAccount() bool { return id.Account != "" }

// IsValid reports whether Kubernetes could have such a user.
func (id Identity) IsValid() bool {
	if strings.HasPrefix(id.User, AccountPrefix) {
		return IsNamespace(id.Namespace) && len(validation.IsDNS1123Subdomain(id.Account)) == 0
	}
	return id.User != ""
}

// String gives a service account as NAMESPACE:NAME.
func (id Identity) String() string {
	switch {
	case id.IsAccount():
		return id.Namespace + ":" + id.Account
	case id.User == "":
		return "the caller"
	}
	return id.User
}

// Subject is how a binding names it.
func (id Identity) Subject() rbacv1.Subject {
	if id.IsAccount() {
		return rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Name: id.Account, Namespace: id.Namespace}
	}
	return rbacv1.Subject{Kind: rbacv1.UserKind, APIGroup: rbacv1.GroupName, Name: id.User}
}

// Groups are those that the API server adds to every such identity.
func (id Identity) Groups() []string {
	if id.IsAccount() {
		return []string{"system:serviceaccounts", "system:serviceaccounts:" + id.Namespace, "system:authenticated"}
	}
	return []string{"system:authenticated"}
}

// IsNamespace reports whether a namespace can have this name.
func IsNamespace(name string) bool { return len(validation.IsDNS1123Label(name)) == 0 }
