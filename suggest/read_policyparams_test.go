package suggest_test

import (
	"strings"
	"testing"

	"github.com/rbactriage/rbactriage/parser"
	"github.com/rbactriage/rbactriage/suggest"
)

// grantsFor lists a log's recommended grants as "USER VERB TARGET@NAMESPACE", and returns the plan too.
func grantsFor(log string, facts suggest.Facts) (string, suggest.Plan) {
	plan := suggest.Suggest(parser.Parse(log), suggest.Options{Facts: facts, Exact: true, AllowCritical: true})
	var grants []string
	for _, fix := range plan.Fixes {
		for _, g := range fix.Grants {
			if fix.Recommended {
				grants = append(grants, g.User+" "+g.String()+"@"+g.Namespace)
			}
		}
	}
	return strings.Join(grants, ", "), plan
}

// wording is a log with one finding.
type wording struct{ name, log, grants, says string }

func (w wording) run(t *testing.T, facts suggest.Facts) {
	t.Helper()
	t.Run(w.name, func(t *testing.T) {
		grants, plan := grantsFor(w.log, facts)
		if len(plan.Findings) != 1 || grants != w.grants {
			t.Fatalf("got the grants %q and the findings %+v", grants, plan.Findings)
		}
		text := strings.Join(plan.Findings[0].Assumptions, "\n")
		for _, fix := range plan.Fixes {
			text += fix.Summary + strings.Join(fix.Steps, "\n")
		}
		if !strings.Contains(text, w.says) {
			t.Errorf("want %q in %s", w.says, text)
		}
	})
}

func paramKindRefusal(user, kind string) string {
	return `spec.paramKind: Forbidden: user &{` + user + ` [dev] map[]} must have "get" permission on all objects of the referenced paramKind (` + kind + ")"
}

func TestPolicyParams(t *testing.T) {
	const configMaps, amy = "kind=ConfigMap, apiVersion=v1", "&{amy  [dev] map[]}"
	for _, w := range []wording{
		{"built-in kind", paramKindRefusal("amy ", configMaps), "amy get configmaps@", ""},
		{"name with a space", paramKindRefusal("Amy Lee ", configMaps), "Amy Lee get configmaps@", ""},
		{"user with a UID", paramKindRefusal("amy 1001", configMaps), "amy get configmaps@", ""},
		{"squeezed spaces", paramKindRefusal("Amy Lee", configMaps), "", "--subject"},
		{"guessed plural", paramKindRefusal("amy ", "kind=Proxy, apiVersion=a.example.com/v1"), "amy get proxies.a.example.com@", "plural of Proxy"},
		{"masked kind", paramKindRefusal("amy ", "kind=***, apiVersion=v1"), "", "masked"},
		{"masked version", paramKindRefusal("amy ", "kind=Secret, apiVersion=***"), "", "masked"},
		{"wildcard", paramKindRefusal("amy ", "kind=*, apiVersion=v1"), "", "masked"},
		{"paramRef", "user " + amy + ` does not have "get" permission on the object referenced by paramRef`, "", "KIND NAME --as=amy"},
		{"older paramRef", `user list does not have "` + amy + `" permission on the object referenced by paramRef`, "", "KIND --as=amy"},
		{"no policy", "and user " + amy + ` does not have "get" permission for all groups, versions and resources`, "", "before its binding"},
		{"mutating policy", `pods "p" is forbidden: policy "tag" denied request: failed to configure policy`, "", "get mutatingadmissionpolicy/tag"},
	} {
		w.run(t, suggest.Facts{Namespace: "shop"})
	}
}

func requireTrueGrantOrNoneWhenCut(t *testing.T, log string, facts suggest.Facts) {
	t.Helper()
	want, _ := grantsFor(log, facts)
	if want == "" {
		t.Fatalf("no grant for %s", log)
	}
	for cut := range len(log) {
		for _, after := range []string{"", "\nretrying in 5s\n", "\nsync failed (attempt 2) [worker]\n"} {
			if got, _ := grantsFor(log[:cut]+after, facts); got != "" && got != want {
				t.Errorf("%q gives %s", log[:cut]+after, got)
			}
		}
	}
}

func TestCutValidationErrors(t *testing.T) {
	requireTrueGrantOrNoneWhenCut(t, paramKindRefusal(op+" ", "kind=Proxy, apiVersion=a.example.com/v1"), suggest.Facts{})
	requireTrueGrantOrNoneWhenCut(t, `User "amy" is not permitted to "sign" for signer "example.com/pods"`, suggest.Facts{})
}
