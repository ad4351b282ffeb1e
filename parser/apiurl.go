package parser

import (
	"net"
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/internal/apiurl"
	"github.com/rbactriage/rbactriage/internal/builtin"
)

// Other programs have an /api/v1/events too.
var everydayResources = []string{"bindings", "endpoints", "events", "namespaces", "nodes", "secrets", "services"}

// isKubernetesURL tells the API from others whose paths have the same shape.
func isKubernetesURL(u *apiurl.URL) bool {
	_, isBuiltIn := builtin.Lookup(u.Group, u.Resource)
	if !isBuiltIn {
		return strings.Contains(u.Group, ".")
	}
	if u.Group == "" && (u.Resource == "users" || u.Resource == "groups") {
		return false // These can be impersonated, but have no URL.
	}
	if u.Group != "" || !slices.Contains(everydayResources, u.Resource) {
		return true
	}
	isInNamespace := u.Namespace != "" && u.Resource != "namespaces"
	return isInNamespace || hasClusterHost(u) || containsAny(u.Address.RawQuery, "Selector=", "resourceVersion=", "watch=")
}

func hasClusterHost(u *apiurl.URL) bool {
	host := u.Address.Hostname()
	isServiceAddress := u.Address.Scheme == "https" && net.ParseIP(host) != nil
	return isServiceAddress || u.Address.Port() == "6443" || containsAny(host, "kube", "k8s", ".eks.")
}
