package suggest_test

import (
	"fmt"

	"github.com/rbactriage/rbactriage/parser"
	"github.com/rbactriage/rbactriage/suggest"
)

func ExampleSuggest() {
	findings := parser.Parse(`reflector.go:147] Failed to watch *v1.Pod: pods is forbidden: ` +
		`User "system:serviceaccount:shop:op" cannot list resource "pods" in API group "" at the cluster scope`)

	plan := suggest.Suggest(findings, suggest.Options{Facts: suggest.Facts{WatchNamespaces: []string{"shop"}}})

	role := plan.Objects()[0]
	fmt.Println(plan.Fixes[0].Remedy)
	fmt.Println(role.Kind, role.Metadata.Namespace, role.Rules[0].Verbs, role.Rules[0].Resources)
	// Output:
	// watch-namespace
	// Role shop [list watch] [pods]
}

func ExampleForRequests() {
	plan := suggest.ForRequests([]suggest.Request{
		{Verb: "list", Resource: "pods", Namespace: "shop"},
		{Verb: "get", Resource: "secrets", Name: "tls", Namespace: "shop"},
	}, suggest.Options{Facts: suggest.Facts{Subject: "shop:op"}})

	fmt.Println(plan.Fixes[0].Risk, plan.Fixes[0].Grants)
	// Output: high [list pods get secrets "tls"]
}
