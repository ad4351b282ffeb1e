package suggest

import (
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/rbactriage/rbactriage/internal/builtin"
)

const accountPrefix = "system:serviceaccount:"

// identity is a user name, split if it is a service account's.
type identity struct {
	user, namespace, account string
}

func identify(user string) identity {
	id := identity{user: user}
	if rest, ok := strings.CutPrefix(user, accountPrefix); ok {
		id.namespace, id.account, _ = strings.Cut(rest, ":")
	}
	return id
}

// userNamed reads the value of --subject, given the users in the input.
func userNamed(subject string, inInput map[string]bool) string {
	if strings.HasPrefix(subject, "system:") || inInput[subject] || strings.Count(subject, ":") != 1 || strings.Contains(subject, "://") {
		return subject
	}
	return accountPrefix + subject
}

// usable reports whether a binding to this identity could work.
func (id identity) usable() bool {
	if strings.HasPrefix(id.user, accountPrefix) {
		return validNamespace(id.namespace) && len(validation.IsDNS1123Subdomain(id.account)) == 0
	}
	return id.user != "" && !isPlaceholder(id.user)
}

func (id identity) String() string {
	switch {
	case id.account != "":
		return id.namespace + ":" + id.account
	case id.user == "":
		return "the caller"
	}
	return id.user
}

func (id identity) subject() rbacv1.Subject {
	if id.account != "" {
		return rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Name: id.account, Namespace: id.namespace}
	}
	return rbacv1.Subject{Kind: rbacv1.UserKind, APIGroup: rbacv1.GroupName, Name: id.user}
}

// groups are those that the API server adds to every such identity.
func (id identity) groups() []string {
	if id.account != "" {
		return []string{"system:serviceaccounts", "system:serviceaccounts:" + id.namespace, "system:authenticated"}
	}
	return []string{"system:authenticated"}
}

func (id identity) inControlPlane() bool {
	_, isController := builtin.ControllerFor(id.user)
	return isController || id.user == "system:apiserver" ||
		strings.HasPrefix(id.user, "system:kube-") || strings.HasPrefix(id.user, "system:k3s-") || strings.HasPrefix(id.user, "system:rke2-")
}
