package patch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/rbactriage/rbactriage/internal/report"
	"github.com/rbactriage/rbactriage/suggest"
)

// grant returns a role and its binding to the account op. extends is the role that could take the rule instead.
func grant(extends suggest.Source) []suggest.Object {
	metadata := suggest.Metadata{Name: "fix"}
	return []suggest.Object{
		{Kind: suggest.KindRole, Metadata: metadata, Extends: extends, Rules: []rbacv1.PolicyRule{{Resources: []string{"pods"}, Verbs: []string{"list"}}}},
		{Kind: suggest.KindRoleBinding, Metadata: metadata, RoleRef: &rbacv1.RoleRef{Name: "fix"}, Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Name: "op"}}},
	}
}

func inFile(name string, line int) suggest.Source {
	return suggest.Source{Origin: suggest.OriginManifests, File: name, Line: line}
}

// workIn changes to a new folder with these files, and returns it.
func workIn(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := withoutLinks(t.TempDir())
	contents := fstest.MapFS{}
	for name, text := range files {
		contents[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, contents); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	return dir
}

// diffFor returns the patch for one grant, whose only evidence is the role that it extends.
func diffFor(t *testing.T, role suggest.Source) (diff, base string) {
	t.Helper()
	plan := suggest.Plan{Fixes: []suggest.Fix{{Recommended: true, Objects: grant(role)}}}
	diff, base, err := Diff(plan, &suggest.Evidence{Roles: []suggest.Role{{Source: role}}})
	if err != nil {
		t.Fatal(err)
	}
	return diff, base
}

// changes returns a patch without its first line and the hunks' positions, and with the grant's own documents as "+DOCUMENTS".
func changes(diff string) string {
	var documents, kept strings.Builder
	for line := range strings.Lines(report.Manifests(grant(suggest.Source{}))) {
		documents.WriteString("+" + line)
	}
	_, diff, _ = strings.Cut(diff, "\n")
	for line := range strings.Lines(strings.ReplaceAll(diff, documents.String(), "+DOCUMENTS\n")) {
		if !strings.HasPrefix(line, "@@") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func TestWhereAGrantGoes(t *testing.T) {
	const (
		sameFile  = "+++ b/deploy/rbac.yaml\n"
		newFile   = "+++ b/deploy/fix.yaml\n+DOCUMENTS\n"
		rule      = "+- resources: [\"pods\"]\n+  verbs: [\"list\"]\n"
		appended  = "+---\n+DOCUMENTS\n"
		noNewline = "\\ No newline at end of file\n"
	)
	for _, test := range []struct {
		name, manifest string
		line           int
		want           string
	}{
		{"after the last rule", "rules:\n- verbs:\n  - get\n\n# next\nkind: Role\n", 1, sameFile + " rules:\n - verbs:\n   - get\n" + rule + " \n # next\n kind: Role\n"},
		{"indented like the others", "rules:\n  -   verbs: [get]\n", 1, sameFile + " rules:\n   -   verbs: [get]\n+  -   resources: [\"pods\"]\n+      verbs: [\"list\"]\n"},
		{"after a closing bracket", "rules:\n- verbs: [get,\n]\n", 1, sameFile + " rules:\n - verbs: [get,\n ]\n" + rule},
		{"in the second document", "rules:\n- verbs: [a]\n---\nrules:\n- verbs: [b]\n", 4, sameFile + " ---\n rules:\n - verbs: [b]\n" + rule},
		{"in a List", "items:\n- rules:\n  - verbs: [a]\n- {}\n", 2, sameFile + " items:\n - rules:\n   - verbs: [a]\n+  - resources: [\"pods\"]\n+    verbs: [\"list\"]\n - {}\n"},
		{"with the file's CRLF", "rules:\r\n- verbs: [a]\r\n", 1, sameFile + strings.ReplaceAll(" rules:\n - verbs: [a]\n"+rule, "\n", "\r\n")},
		{"first, if the last rule has no newline", "rules:\n- verbs: [a]", 1, sameFile + " rules:\n" + rule + " - verbs: [a]\n" + noNewline},

		{"documents, for rules in brackets", "rules: [{verbs: [a]}]\n", 1, sameFile + " rules: [{verbs: [a]}]\n" + appended},
		{"documents, for rules with an anchor", "rules: &r\n- verbs: [a]\n", 1, sameFile + " rules: &r\n - verbs: [a]\n" + appended},
		{"documents, for a role with an anchor", "- &r\n  rules:\n  - {}\n", 1, sameFile + " - &r\n   rules:\n   - {}\n" + appended},
		{"documents, for a dash on its own line", "rules:\n-\n  verbs: [a]\n", 1, sameFile + " rules:\n -\n   verbs: [a]\n" + appended},
		{"documents, for a role without rules", "kind: Role\n", 1, sameFile + " kind: Role\n" + appended},
		{"documents first, if the last line has no newline", "kind: Role", 1, sameFile + "+DOCUMENTS\n+---\n kind: Role\n" + noNewline},

		{"a new file, for a BOM and no last newline", "\ufeffkind: Role", 1, newFile},
		{"a new file, for JSON", `{"rules": []}` + "\n", 1, newFile},
		{"a new file, for UTF-16", "a\x00:\x00\n\x00", 1, newFile},
		{"a new file, for CR line ends", "rules:\r- verbs: [a]\r", 1, newFile},
		{"a new file, for Windows-1252", "rules:\n- verbs: [a] # \xe9\n", 1, newFile},
		{"a new file, for no-break spaces", "rules:\n-\u00a0verbs: [a]\n", 1, newFile},
	} {
		t.Run(test.name, func(t *testing.T) {
			workIn(t, map[string]string{"deploy/rbac.yaml": test.manifest})
			diff, _ := diffFor(t, inFile("deploy/rbac.yaml", test.line))
			if got := changes(diff); got != test.want {
				t.Errorf("got\n%s\nwant\n%s", got, test.want)
			}
		})
	}
}

func TestANewFileTakesAFreeName(t *testing.T) {
	workIn(t, map[string]string{"fix.yaml": "", "fix-new.yaml": ""})
	diff, _ := diffFor(t, inFile("stdin", 1))
	if got, want := changes(diff), "+++ b/fix-new-new.yaml\n+DOCUMENTS\n"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestPathsAreRelativeToTheBase(t *testing.T) {
	for _, test := range []struct{ name, workDir, manifest, wantBase, wantPath string }{
		{"below the working directory", ".", "deploy/rbac.yaml", ".", "deploy/rbac.yaml"},
		{"outside it", "other", "../deploy/rbac.yaml", "deploy", "rbac.yaml"},
		{"through a link", ".", "link/rbac.yaml", ".", "deploy/rbac.yaml"},
	} {
		t.Run(test.name, func(t *testing.T) {
			root := workIn(t, map[string]string{"deploy/rbac.yaml": "kind: Role\n", "other/file": ""})
			if err := os.Symlink("deploy", "link"); err != nil {
				t.Fatal(err)
			}
			t.Chdir(test.workDir)
			diff, base := diffFor(t, inFile(test.manifest, 1))
			if base != filepath.Join(root, test.wantBase) || !strings.HasPrefix(diff, "--- a/"+test.wantPath+"\n") {
				t.Errorf("got this in %s, want %s in %s:\n%s", base, test.wantPath, test.wantBase, diff)
			}
		})
	}
}

func TestAPlanWithoutObjectsGivesNoPatch(t *testing.T) {
	diff, _, err := Diff(suggest.Plan{}, &suggest.Evidence{})
	if diff != "" || err != nil {
		t.Errorf("got %q, %v", diff, err)
	}
}

func TestHomeFor(t *testing.T) {
	op := []rbacv1.Subject{{Name: "op"}}
	bindsOp := suggest.Binding{Source: inFile("binds-op", 1), Subjects: op}
	bindsOther := suggest.Binding{Source: inFile("binds-other", 1)}
	pasted := suggest.Binding{Source: suggest.Source{Origin: suggest.OriginPasted, File: "log"}, Subjects: op}
	declaresOp := suggest.Account{Source: inFile("declares-op", 1), Name: "op"}
	declaresOther := suggest.Account{Source: inFile("declares-other", 1)}
	roles := []suggest.Role{{Source: inFile("role", 1)}}
	for want, evidence := range map[string]suggest.Evidence{
		"binds-op":       {Bindings: []suggest.Binding{bindsOther, bindsOp}, Accounts: []suggest.Account{declaresOp}},
		"declares-op":    {Bindings: []suggest.Binding{bindsOther}, Accounts: []suggest.Account{declaresOp, declaresOther}},
		"binds-other":    {Bindings: []suggest.Binding{bindsOther}, Accounts: []suggest.Account{declaresOther}},
		"declares-other": {Accounts: []suggest.Account{declaresOther}, Roles: roles},
		"role":           {Bindings: []suggest.Binding{pasted}, Roles: roles},
		"":               {Bindings: []suggest.Binding{pasted}},
	} {
		if got := homeFor(grant(suggest.Source{}), &evidence); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
