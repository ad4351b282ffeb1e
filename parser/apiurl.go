package parser

import (
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/internal/builtin"
)

// apiURL is a URL for a Kubernetes resource, split as the API server's RequestInfoFactory splits it.
type apiURL struct {
	group, namespace, resource, name, subresource string
	// pathVerb is the verb in the deprecated /watch/ and /proxy/ paths.
	pathVerb string
	address  *url.URL
}

// The path may follow Rancher's prefix for a cluster.
var apiPath = pattern(`^(?:/k8s/clusters/[^/]+)?/(?:api/v1|apis/([a-z0-9.-]+)/v\d+(?:(?:alpha|beta)\d+)?)/(.+)$`)

func parseAPIURL(text string) (apiURL, bool) {
	address, err := url.Parse(text)
	if err != nil {
		return apiURL{}, false
	}
	m := apiPath().FindStringSubmatch(strings.TrimRight(address.Path, "/"))
	if m == nil {
		return apiURL{}, false
	}
	u := apiURL{group: m[1], address: address}
	parts := strings.Split(m[2], "/")
	if slices.Contains(parts[:min(len(parts), 4)], "") {
		return apiURL{}, false // The client left a value out, so the request is not the one that it meant.
	}
	if len(parts) > 1 && (parts[0] == "watch" || parts[0] == "proxy") {
		u.pathVerb, parts = parts[0], parts[1:]
	}
	u.namespace, parts = splitNamespace(parts)
	parts = append(parts, "", "") // The name and the subresource may be absent.
	u.resource, u.name = parts[0], parts[1]
	if u.pathVerb != "proxy" {
		u.subresource = parts[2]
	}
	return u, true
}

// splitNamespace takes "namespaces/N" off a path, unless the path is for that namespace itself.
func splitNamespace(parts []string) (namespace string, rest []string) {
	if parts[0] != "namespaces" || len(parts) == 1 {
		return "", parts
	}
	isNamespaceItself := len(parts) == 2 || parts[2] == "status" || parts[2] == "finalize"
	if isNamespaceItself {
		return parts[1], parts
	}
	return parts[1], parts[2:]
}

// verbAndName gives what the authorizer is asked for an HTTP method. The verb is empty if the method is needed and unknown.
func (u *apiURL) verbAndName(method string) (verb, name string) {
	verb = verbOfMethod[strings.ToLower(method)]
	if method == "HEAD" || method == "" && u.watches() {
		verb = "get"
	}
	switch {
	case u.pathVerb != "":
		return u.pathVerb, u.name
	case u.name != "":
		return verb, u.name
	case verb == "delete":
		return "deletecollection", ""
	case verb == "get" && u.watches():
		return "watch", u.selectedName()
	case verb == "get":
		return "list", u.selectedName()
	default:
		return verb, ""
	}
}

func (u *apiURL) watches() bool {
	values := u.address.Query()["watch"]
	return len(values) > 0 && values[0] != "0" && !strings.EqualFold(values[0], "false")
}

func (u *apiURL) selectedName() string {
	for term := range strings.SplitSeq(u.address.Query().Get("fieldSelector"), ",") {
		if name, found := strings.CutPrefix(term, "metadata.name="); found {
			return strings.TrimPrefix(name, "=")
		}
	}
	return ""
}

// Other programs have an /api/v1/events too.
var everydayResources = []string{"bindings", "endpoints", "events", "namespaces", "nodes", "secrets", "services"}

// isKubernetes tells the API from others whose paths have the same shape.
func (u *apiURL) isKubernetes() bool {
	_, isBuiltIn := builtin.Lookup(u.group, u.resource)
	if !isBuiltIn {
		return strings.Contains(u.group, ".")
	}
	if u.group == "" && (u.resource == "users" || u.resource == "groups") {
		return false // These can be impersonated, but have no URL.
	}
	if u.group != "" || !slices.Contains(everydayResources, u.resource) {
		return true
	}
	isInNamespace := u.namespace != "" && u.resource != "namespaces"
	return isInNamespace || u.hasClusterHost() || containsAny(u.address.RawQuery, "Selector=", "resourceVersion=", "watch=")
}

func (u *apiURL) hasClusterHost() bool {
	host := u.address.Hostname()
	isServiceAddress := u.address.Scheme == "https" && net.ParseIP(host) != nil
	return isServiceAddress || u.address.Port() == "6443" || containsAny(host, "kube", "k8s", ".eks.")
}
