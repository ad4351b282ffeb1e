package rbac_test

import (
	"fmt"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/rbactriage/rbactriage/internal/rbac"
)

func TestIdentities(t *testing.T) {
	for user, want := range map[string]string{
		"system:serviceaccount:shop:op": "shop:op ServiceAccount true 3",
		"system:serviceaccount:Shop:op": "Shop:op ServiceAccount false 3",
		"system:serviceaccount:shop":    "system:serviceaccount:shop User false 1",
		"oidc:amy":                      "oidc:amy User true 1",
		"":                              "the caller User false 1",
	} {
		id := rbac.Identify(user)
		if got := fmt.Sprintf("%s %s %t %d", id, id.Subject().Kind, id.IsValid(), len(id.Groups())); got != want {
			t.Errorf("%q: got %s, want %s", user, got, want)
		}
	}
}

func TestCompare(t *testing.T) {
	rule := rbacv1.PolicyRule{
		Verbs: []string{"get"}, APIGroups: []string{""}, Resources: []string{"pods", "*/status", "services/*"}, ResourceNames: []string{"a", "*"},
		NonResourceURLs: []string{"/healthz", "/logs/*"},
	}
	for r, want := range map[rbac.Request]rbac.Mismatch{
		{Verb: "get", Resource: "pods", Name: "a"}:                           0,
		{Verb: "get", Resource: "nodes", Subresource: "status", Name: "a"}:   0,
		{Verb: "get", Resource: "pods", Subresource: "log", Name: "a"}:       rbac.BadResource,
		{Verb: "get", Resource: "services", Subresource: "proxy", Name: "a"}: rbac.BadResource,
		{Verb: "get", Resource: "pods", Name: "b"}:                           rbac.BadName,
		{Verb: "list", Group: "apps", Resource: "pods"}:                      rbac.BadVerb | rbac.BadGroup | rbac.BadName,
		{Verb: "get", Path: "/logs/x"}:                                       0,
		{Verb: "get", Path: "/healthz/x"}:                                    rbac.BadResource,
	} {
		if got := rbac.Compare(&rule, r); got != want {
			t.Errorf("%+v: got %04b, want %04b", r, got, want)
		}
	}
}

func TestExpandUndoesMerge(t *testing.T) {
	rule := rbacv1.PolicyRule{Verbs: []string{"get", "patch", "custom"}, APIGroups: []string{"apps"}, Resources: []string{"deployments", "deployments/scale"}, ResourceNames: []string{"a", "b"}}
	permissions := rbac.Expand(rule, "amy", "shop")
	merged := rbac.Merge(permissions)
	if len(permissions) != 12 || len(merged) != 1 || rbac.Key(merged[0]) != rbac.Key(rule) {
		t.Errorf("%d permissions merge to %v", len(permissions), merged)
	}
}
