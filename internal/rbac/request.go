package rbac

import (
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
)

// Request is one permission, or what the authorizer is asked. It converts to and from suggest.Request.
type Request struct {
	User, Verb, Group, Resource, Subresource, Name, Namespace, Path string
}

// FullResource is the resource as a rule spells it.
func (r Request) FullResource() string {
	if r.Subresource == "" {
		return r.Resource
	}
	return r.Resource + "/" + r.Subresource
}

// Expand lists each single permission that a rule gives a user in a namespace. Wildcards stay as they are.
func Expand(rule rbacv1.PolicyRule, user, namespace string) []Request {
	names := rule.ResourceNames
	if len(names) == 0 {
		names = []string{""}
	}
	var all []Request
	for _, verb := range rule.Verbs {
		for _, path := range rule.NonResourceURLs {
			all = append(all, Request{User: user, Verb: verb, Path: path})
		}
		for _, group := range rule.APIGroups {
			for _, full := range rule.Resources {
				resource, sub, _ := strings.Cut(full, "/")
				for _, name := range names {
					all = append(all, Request{User: user, Verb: verb, Group: group, Resource: resource, Subresource: sub, Name: name, Namespace: namespace})
				}
			}
		}
	}
	return all
}
