package suggest_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/rbactriage/rbactriage/parser"
	"github.com/rbactriage/rbactriage/suggest"
)

func TestForRequests(t *testing.T) {
	getting := func(user, resource, name, namespace string) suggest.Request {
		return suggest.Request{User: user, Verb: "get", Resource: resource, Name: name, Namespace: namespace}
	}
	pods := []suggest.Request{getting(op, "pods", "a", "shop"), getting(op, "pods", "b", "shop"), getting(op, "pods", "a", "shop")}
	for name, c := range map[string]struct {
		requests []suggest.Request
		options  suggest.Options
		want     string
	}{
		"none":                 {},
		"names that vary":      {requests: pods, want: "missing-rule role low: get pods@shop"},
		"exact":                {pods, suggest.Options{Exact: true}, `missing-rule role low: get pods "a"@shop, get pods "b"@shop`},
		"nothing is a mask":    {requests: []suggest.Request{getting(op, "secrets", "xxxx", "shop")}, want: `missing-rule role high: get secrets "xxxx"@shop`},
		"nobody":               {requests: []suggest.Request{getting("", "pods", "", "shop")}, want: "missing-rule role low needs --subject"},
		"the subject's":        {[]suggest.Request{getting("", "pods", "", "a"), getting("amy", "pods", "", "b")}, with(suggest.Facts{Subject: "shop:op"}), "missing-rule role low: get pods@a"},
		"critical":             {requests: []suggest.Request{getting(op, "secrets", "", "kube-system")}, want: "missing-rule role critical: get secrets@kube-system needs --allow-critical"},
		"no grant can help":    {requests: []suggest.Request{getting("system:anonymous", "pods", "", "shop")}, want: "wrong-identity change low"},
		"the evidence applies": {pods, ownRule(`{apiGroups: [""], resources: [pods], verbs: [get]}`), "already-allowed none low"},
	} {
		if got := outline(suggest.ForRequests(c.requests, c.options)); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c.want)
		}
	}
}

func TestARequestGetsItsDenialsIDAndObjects(t *testing.T) {
	asked := suggest.ForRequests([]suggest.Request{{User: op, Verb: "get", Resource: "pods", Subresource: "log", Name: "p", Namespace: "shop"}}, suggest.Options{})
	logged := suggest.Suggest(parser.Parse(denied(op, "get pods/log p", "shop")), suggest.Options{})
	if asked.Findings[0].ID != logged.Findings[0].ID || !reflect.DeepEqual(asked.Fixes, logged.Fixes) {
		t.Errorf("got %+v\nwant %+v", asked.Fixes, logged.Fixes)
	}
}

func TestExactRequestsKeepEveryName(t *testing.T) {
	var requests []suggest.Request
	for i := range 100 {
		requests = append(requests, suggest.Request{User: op, Verb: "get", Resource: "pods", Name: fmt.Sprint("p", i), Namespace: "shop"})
	}
	if names := suggest.ForRequests(requests, suggest.Options{Exact: true}).Objects()[0].Rules[0].ResourceNames; len(names) != len(requests) {
		t.Errorf("it pins %d names", len(names))
	}
}
