package suggest_test

import (
	"strings"
	"testing"

	"github.com/rbactriage/rbactriage/parser"
	"github.com/rbactriage/rbactriage/suggest"
)

func TestDamageThatLooksWhole(t *testing.T) {
	const (
		user       = `User "` + op + `" `
		getSecrets = user + `cannot get resource "secrets" in API group "" in the namespace "shop"`
		listUpTo   = `pods is forbidden: ` + user + `cannot list resource "pods" in API group ""`
		fabric8    = "Failure executing: GET at: https://10.96.0.1/api/v1/namespaces/shop/secrets"
	)
	asOp := with(suggest.Facts{Subject: op})
	for name, log := range map[string]string{
		"a line that ends in the kind":  "secrets \"db\"\ncould not load secrets\nis forbidden: " + getSecrets,
		"a get with no name":            "secrets is forbidden: " + getSecrets,
		"another kind's prefix":         `configmaps "settings" is forbidden: ` + getSecrets,
		"a sentence that starts quoted": listUpTo + " in the namespace \n\"bitnami\" has been added to your repositories",
		"a JSON key":                    listUpTo + " in the namespace\n  \"status\": \"Failure\",",
		"prose about the cluster":       listUpTo + "\nat the cluster scope we watch nodes",
		"a shortened URL":               fabric8 + "?fieldSelector=metadata.na... Message: Forbidden.",
		"a write's reason is cut":       strings.Replace(fabric8, "GET", "POST", 1) + `. Message: Forbidden!Configured service account doesn't have access. secrets "x" is forb`,
		"an exec that succeeded":        "GET https://10.96.0.1/api/v1/namespaces/other/pods/web/exec?command=ls 101 Switching Protocols\nerror: pods \"web\" is forbidden: ",
		"a word inside a verb":          denied(op, "liINFOst pods", "shop"),
		"a kind in upper case":          denied(op, "list Pods", "shop"),
		"a version in the group":        user + `cannot list resource "deployments" in API group "apps/v1" in the namespace "shop"`,
	} {
		t.Run(name, func(t *testing.T) {
			plan := suggest.Suggest(parser.Parse(log), asOp)
			if len(plan.Findings) == 0 || len(plan.Objects()) > 0 {
				t.Errorf("want a finding and no object, got %s", outline(plan))
			}
		})
	}
}

func TestTheOldestWordingNamesItsObjectLast(t *testing.T) {
	const user = `User "` + op + `" `
	for _, s := range []scenario{
		{name: "a list", log: user + `cannot list secrets in the namespace "shop". (get secrets)`, want: "missing-rule role high: list secrets@shop"},
		{name: "a get", log: user + `cannot get configmaps in the namespace "shop". (get configmaps settings)`, want: `missing-rule role low: get configmaps "settings"@shop`},
	} {
		s.run(t)
	}
}

func TestAGroupThatOnlyStartsAlikeIsNoTypo(t *testing.T) {
	scenario{
		log: denied(op, "list gateways.networking.internal.knative.dev", "shop"), options: ownRule(`{apiGroups: [networking.istio.io], resources: [gateways], verbs: [list]}`),
		want: "missing-rule role low: list gateways.networking.internal.knative.dev@shop",
	}.run(t)
}
