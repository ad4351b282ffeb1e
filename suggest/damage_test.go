package suggest_test

import (
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rbactriage/rbactriage/internal/seeded"
	"github.com/rbactriage/rbactriage/parser"
	"github.com/rbactriage/rbactriage/suggest"
)

var everyOffset = flag.Bool("damage.all", false, "damage every sample in every way at every offset")

// sample is a whole denial of op, and the facts that are true of it.
type sample struct {
	name, message string
	facts         suggest.Facts
	// ambiguous says where the damaged text is also what another denial gives.
	ambiguous func(damage) bool
}

var (
	inShop      = suggest.Facts{Subject: op, Namespace: "shop", Owner: "deployments.apps"}
	clusterWide = suggest.Facts{Subject: op, ClusterWide: true}
)

const (
	userOp     = `User "` + op + `"`
	escalating = `roles.rbac.authorization.k8s.io "r" is forbidden: user "` + op + `" (groups=["system:authenticated"]) ` +
		`is attempting to grant RBAC permissions not currently held:`
	podsRule   = `{APIGroups:[""], Resources:["pods"], Verbs:["get" "list"]}`
	namedRule  = `{APIGroups:["apps"], Resources:["deployments"], ResourceNames:["web"], Verbs:["patch"]}`
	adoption   = ` is forbidden: cannot set an ownerRef on a resource you can't delete: , <nil>`
	oldRefusal = `roles.rbac.authorization.k8s.io "r" is forbidden: attempt to grant extra privileges: `
	oldUser    = ` user=&{` + op + ` 0c9e2d52-5a41-11e8-9c2d-fa7ae01bbebc [system:serviceaccounts system:authenticated] map[]} ownerrules=[]`
)

var samples = []sample{
	{"nameless", denied(op, "list deployments.apps", "shop"), inShop, nil},
	{"named", denied(op, "get configmaps app-config", "shop"), inShop, nil},
	{"subresource", denied(op, "update widgets.db.example.com/scale web", "shop"), inShop, nil},
	{"varying name", denied(op, "get pods/log web-1", "shop"), inShop, nil},
	{"cluster scope", denied(op, "delete persistentvolumes data", ""), clusterWide, nil},
	{"named list of secrets", denied(op, "list secrets db-password", "shop"), inShop, nil},
	{"named list", denied(op, "list configmaps app-config", "shop"), inShop, losesPrefix},
	{"path", `forbidden: ` + userOp + ` cannot get path "/metrics/slis"`, clusterWide, nil},
	{"no quotes", strings.ReplaceAll(denied(op, "get configmaps app-config", "shop"), `"`, ""), inShop, cutsLastWord},
	{"before 1.12", `deployments.apps "web" is forbidden: ` + userOp + ` cannot get deployments.apps/scale in the namespace "shop"`, inShop, nil},
	{"OpenShift 3", userOp + ` cannot list configmaps in project "shop"`, inShop, nil},
	{"OpenShift 3, cluster scope", userOp + ` cannot list all configmaps in the cluster`, clusterWide, nil},
	{"OpenShift 3, quoted", userOp + ` cannot "get" "configmaps" with name "app" in project "shop"`, inShop, nil},
	{"kubelet", `Forbidden (user=` + op + `, verb=get, resource=nodes, subresource=stats)`, clusterWide, nil},
	{"kubelet, list", `Forbidden (user=` + op + `, verb=get, resource=nodes, subresource(s)=[pods proxy])`, clusterWide, nil},
	{"RBAC DENY", `RBAC DENY: user "` + op + `" groups ["a" "b"] cannot "get" resource "deployments.apps/scale" named "web" in namespace "shop"`, inShop, nil},
	{"RBAC DENY, path", `RBAC: no rules authorize user "` + op + `" with groups ["a"] to "get" nonResourceURL "/metrics" cluster-wide`, clusterWide, nil},
	{"escalation", escalating + "\n" + podsRule + "\n" + namedRule, inShop, nil},
	{"old escalation", oldRefusal + `[{[get] [] [pods] [] []} {[patch] [apps] [deployments] [web] []}]` + oldUser, inShop, nil},
	{"old escalation, fields", oldRefusal + `[PolicyRule{Resources:["pods"], APIGroups:[""], Verbs:["get"]} ` +
		`PolicyRule{Resources:["jobs"], ResourceNames:["j"], APIGroups:["batch"], Verbs:["get"]}]` + oldUser, inShop, nil},
	{"signer", `certificatesigningrequests.certificates.k8s.io "c" is forbidden: user not permitted to approve requests with signerName "example.com/mine"`, clusterWide, nil},
	{"owner-delete", `configmaps "app-config"` + adoption, inShop, nil},
	{"owner-delete, group", `networkpolicies.networking.k8s.io "web"` + adoption, inShop, nil},
	{"owner-delete, CRD", `widgets.example.com "web"` + adoption, inShop, cutsCustomKind},
	{"owner-finalizers", `configmaps "c" is forbidden: cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on: , <nil>`, inShop, nil},
	{"opaque", `the server does not allow access to the requested resource (put configmaps app-config)`, inShop, nil},
	{"opaque watch", `Failed to watch *v1.ConfigMap: unknown (get configmaps)`, inShop, losesReflector},
	{"audit", `{"kind":"Event","auditID":"1","verb":"get","user":{"username":"` + op + `"},` +
		`"objectRef":{"resource":"configmaps","namespace":"shop","name":"app"},"responseStatus":{"code":403},` +
		`"annotations":{"authorization.k8s.io/decision":"forbid"}}`, inShop, nil},
}

// losesPrefix leaves what people paste of a list that had no name.
func losesPrefix(d damage) bool {
	return d.hidesHead() && !strings.Contains(d.tail, `" is forbidden`)
}

// cutsLastWord leaves a shorter namespace, which has no closing quote to show it.
func cutsLastWord(d damage) bool {
	_, rest, found := strings.Cut(d.head, "in the namespace ")
	return d.kind != keepTail && found && rest != ""
}

// cutsCustomKind leaves "gets.example.com", which may be a CRD too.
func cutsCustomKind(d damage) bool {
	return d.kind != keepHead && strings.Contains(d.tail, ".example.com")
}

// losesReflector leaves "unknown (get configmaps)", which is what a list gives.
func losesReflector(d damage) bool {
	if d.kind == keepHead || strings.Contains(d.tail, "Failed to watch") {
		return false
	}
	return d.hidesHead() || !strings.Contains(d.head, "Failed to watch")
}

func hasHeader(line string) bool {
	return strings.HasPrefix(line, "I0312") || strings.HasPrefix(line, "level=") || strings.HasPrefix(line, `{"`)
}

var ordinaryLines = []string{
	"", "ok", "default", "done.", "retrying in 5s", "default backend started", "running in namespace other",
	"waiting for the caches to sync before the workers of this controller start",
	`"Starting workers"`, `"Starting workers" controller="x"`, `"ready" controller="x"`, `Starting controller "web"`, `"level"=0 "msg"="ready"`,
	`msg="ready" count=1`, `level=info msg="ready"`, `[INFO] ready`, `/healthz ok`, `{"level":"info","msg":"ready"}`,
	`I0312 10:00:00.000001 1 main.go:1] "Starting workers" count=1`,
}

var escapings = []func(string) string{
	func(s string) string { return s },
	func(s string) string { return `E0312 10:00:00.000001 1 x.go:1] "failed" err=` + strconv.Quote(s) },
	func(s string) string { return `{"level":"error","error":` + strconv.Quote(s) + `}` },
}

type damageKind string

const (
	keepHead   damageKind = "keep the head"
	keepTail   damageKind = "keep the tail"
	insertLine damageKind = "insert a line"
)

var damageKinds = []damageKind{keepHead, keepTail, insertLine}

// damage is a text that is parted at one offset, and a line of other text.
type damage struct {
	kind             damageKind
	head, tail, line string
}

func (d damage) text() string {
	switch d.kind {
	case keepHead:
		return d.head + "\n" + d.line + "\n"
	case keepTail:
		return d.line + "\n" + d.tail + "\n" + d.line + "\n"
	}
	return d.head + "\n" + d.line + "\n" + d.tail + "\n"
}

// hidesHead counts a line with a header too, since that starts a new record.
func (d damage) hidesHead() bool {
	return d.kind == keepTail || d.kind == insertLine && hasHeader(d.line)
}

// endsBetweenRules leaves a whole escalation that has fewer rules.
func (d damage) endsBetweenRules() bool {
	return d.kind == keepHead && strings.Contains(d.head, "]}")
}

// recommendedGrants leaves out inferences, which follow from the words around a message.
func recommendedGrants(log string, facts suggest.Facts) []string {
	var grants []string
	for _, fix := range suggest.Suggest(parser.Parse(log), suggest.Options{Facts: facts, AllowCritical: true}).Fixes {
		for _, g := range fix.Grants {
			if fix.Recommended && g.Inferred == "" {
				grants = append(grants, fmt.Sprintf("%s: %s in %q", g.User, g, g.Namespace))
			}
		}
	}
	slices.Sort(grants)
	return slices.Compact(grants)
}

// fault says how the damaged sample's grants differ from the true ones. It is empty if they are those, or none.
func (s sample) fault(d damage, want []string) string {
	if s.ambiguous != nil && s.ambiguous(d) {
		return ""
	}
	for _, facts := range []suggest.Facts{{}, s.facts} {
		got := recommendedGrants(d.text(), facts)
		if len(got) == 0 || slices.Equal(got, want) {
			continue
		}
		hasWrong := slices.ContainsFunc(got, func(grant string) bool { return !slices.Contains(want, grant) })
		if hasWrong || !d.endsBetweenRules() {
			return fmt.Sprintf("%s, with %+v:\n%s got %q\nwant %q", d.kind, facts, d.text(), got, want)
		}
	}
	return ""
}

func (s sample) trueGrants(t *testing.T) []string {
	t.Helper()
	grants := recommendedGrants(s.message, s.facts)
	if len(grants) == 0 {
		t.Fatalf("no grant for the whole message %s", s.message)
	}
	return grants
}

func TestDamageGivesTheTrueGrantsOrNone(t *testing.T) {
	for _, s := range samples {
		t.Run(s.name, func(t *testing.T) {
			want := s.trueGrants(t)
			seeded.Check(t, 300, func(t *rapid.T) {
				text := rapid.SampledFrom(escapings).Draw(t, "escaping")(s.message)
				at := rapid.IntRange(0, len(text)).Draw(t, "offset")
				kind := rapid.SampledFrom(damageKinds).Draw(t, "kind")
				line := rapid.SampledFrom(ordinaryLines).Draw(t, "line")
				if fault := s.fault(damage{kind, text[:at], text[at:], line}, want); fault != "" {
					t.Fatal(fault)
				}
			})
		})
	}
}

func TestDamagedMessages(t *testing.T) {
	listPods := denied(op, "list pods", "shop")
	upToNamespace := strings.TrimSuffix(listPods, ` "shop"`)
	headless := func(request string) string {
		_, reason, _ := strings.Cut(denied(op, request, "shop"), "is forbidden: ")
		return reason
	}
	const (
		needsScope   = "missing-rule role low needs -n"
		needsMessage = "missing-rule role low needs -e"
	)
	for _, s := range []scenario{
		{name: "namespace from the next line", log: upToNamespace + "\ndefault\n", want: needsScope},
		{name: "prose after the namespace", log: upToNamespace + " unless granted", want: needsScope},
		{name: "empty namespace", log: upToNamespace + ` ""`, want: needsScope},
		{name: "prose that ends at the namespace", log: `Note that User "amy" cannot list pods in the namespace yet.`, want: needsScope},
		{name: "prose after the cluster", log: `Note that User "amy" cannot list pods in the cluster unless granted`, want: needsScope},
		{name: "odd namespace on one line", log: denied(op, "list pods", "{{ .Release.Namespace }}"), want: "bad-request change low"},
		{name: "lost name", log: headless("get configmaps app"), want: needsMessage, says: "on every name"},
		{name: "lost name that varies", log: headless("get pods web"), want: "missing-rule role low: get pods@shop"},
		{name: "lost name that varies, exactly", log: headless("get pods web"), options: suggest.Options{Exact: true}, want: needsMessage},
		{name: "lost name that is the right", log: headless("bind roles.rbac.authorization.k8s.io r"), want: needsMessage, never: "on every name"},
		{name: "trace of a name", log: `b" is forbidden: ` + headless("list configmaps"), want: needsMessage},
		{name: "secrets without a prefix", log: headless("list secrets"), want: needsMessage},
		{name: "list without a prefix", log: headless("list configmaps"), options: suggest.Options{Exact: true}, want: "missing-rule role low: list configmaps@shop"},
		{name: "OpenShift 3 gave no name", log: userOp + ` cannot get configmaps in project "shop"`, want: "missing-rule role low: get configmaps@shop"},
		{name: "name that holds a mask's word", log: denied(op, "get configmaps redacted-fields", "shop"), want: `missing-rule role low: get configmaps "redacted-fields"@shop`},
		{name: "masked name", log: denied(op, "get configmaps app-REDACTED", "shop"), want: needsMessage},
		{name: "masked account", log: denied("system:serviceaccount:redacted:redacted", "list pods", "shop"), want: "missing-rule role low needs --subject"},
		{
			name:    "escalation without its groups",
			log:     strings.Replace(escalating, ` (groups=["system:authenticated"])`, "", 1) + "\n" + podsRule,
			options: suggest.Options{Facts: suggest.Facts{Namespace: "shop"}},
			want:    "missing-rule role low: get pods@shop, list pods@shop",
		},
	} {
		s.run(t)
	}
}

func TestDamageAtEveryOffset(t *testing.T) {
	if !*everyOffset {
		t.Skip("pass -damage.all")
	}
	for _, s := range samples {
		t.Run(s.name, func(t *testing.T) {
			want := s.trueGrants(t)
			for _, escape := range escapings {
				text := escape(s.message)
				for at := range len(text) + 1 {
					s.checkEveryDamage(t, text[:at], text[at:], want)
				}
			}
		})
	}
}

func (s sample) checkEveryDamage(t *testing.T, head, tail string, want []string) {
	t.Helper()
	for _, kind := range damageKinds {
		for _, line := range ordinaryLines {
			if fault := s.fault(damage{kind, head, tail, line}, want); fault != "" {
				t.Error(fault)
			}
		}
	}
}
