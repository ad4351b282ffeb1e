package suggest

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Request is what the authorizer is asked. An empty Namespace is cluster scope, and an empty Name is every object.
type Request struct {
	User        string `json:"-"`
	Verb        string `json:"verb"`
	Group       string `json:"group,omitempty"`
	Resource    string `json:"resource,omitempty"`
	Subresource string `json:"subresource,omitempty"`
	Name        string `json:"name,omitempty"`
	Namespace   string `json:"namespace,omitempty"`
	Path        string `json:"path,omitempty"`
}

// Grant is one permission that a fix adds.
type Grant struct {
	Request
	// Inferred is why it is needed although it was not denied. It is empty for a denied request.
	Inferred string `json:"inferred,omitempty"`
}

// Groups returns the groups that the request's user is certain to be in.
func (r Request) Groups() []string { return identify(r.User).groups() }

// String gives the verb and its target, without the user or the scope.
func (r Request) String() string {
	if r.Path != "" {
		return r.Verb + " " + r.Path
	}
	text := r.Verb + " " + r.groupResource()
	if r.Subresource != "" {
		text += "/" + r.Subresource
	}
	if r.Name != "" {
		text += " " + strconv.Quote(r.Name)
	}
	return strings.TrimSpace(text)
}

func (r Request) groupResource() string {
	return schema.GroupResource{Group: r.Group, Resource: r.Resource}.String()
}

// fullResource is the resource as a rule spells it.
func (r Request) fullResource() string {
	if r.Subresource == "" {
		return r.Resource
	}
	return r.Resource + "/" + r.Subresource
}

func (r Request) with(verb, name string) Request {
	r.Verb, r.Name = verb, name
	return r
}

func (r Request) in(namespace string) Request {
	r.Namespace = namespace
	return r
}

func (r Request) isListOrWatch() bool {
	return r.Path == "" && r.Subresource == "" && (r.Verb == "list" || r.Verb == "watch")
}

// dangerousUnpinned reports whether a grant on every name is far worse than one on a single name.
func (r Request) dangerousUnpinned() bool {
	return r.Resource == "secrets" || among(r.Subresource, "exec", "attach", "token") || strings.HasPrefix(r.Verb, "impersonate")
}

func where(namespace string) string {
	if namespace == "" {
		return "cluster-wide"
	}
	return "in namespace " + namespace
}
