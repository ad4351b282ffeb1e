package cli_test

import (
	"io"
	"strings"
	"testing"

	"github.com/rbactriage/rbactriage/internal/cli"
)

// An escalation's entry is allowed by the authorizer and refused all the same, so only its code tells.
func TestAnExportAsPeopleSaveItGivesTheSameRole(t *testing.T) {
	const (
		header  = "AuditId,Stage,Verb,User,ObjectRef,ResponseStatus,Annotations\n"
		amy     = `"{""username"":""amy""}",`
		allowed = `"{""authorization.k8s.io/decision"":""allow""}"` + "\n"
		rows    = `1,ResponseComplete,list,` + amy + `"{""resource"":""pods"",""namespace"":""shop""}","{""code"":200}",` + allowed +
			`2,ResponseComplete,create,` + amy + `"{""resource"":""secrets"",""namespace"":""shop""}","{""code"":403}",` + allowed
	)
	roleFor := func(text string) string {
		var out strings.Builder
		cli.Run([]string{"rbactriage", "shrink", "--subject", "amy"}, cli.Streams{In: strings.NewReader(text), Out: &out, Err: io.Discard})
		return out.String()
	}
	want := roleFor(header + rows)
	if !strings.Contains(want, "pods") || strings.Contains(want, "secrets") {
		t.Fatalf("got %s", want)
	}
	for name, text := range map[string]string{
		"below a title":        "Audit export, March\n\n" + header + rows,
		"below Excel's mark":   "sep=,\n" + header + rows,
		"in capitals":          strings.ToUpper(header) + rows,
		"as words":             strings.NewReplacer("AuditId", "Audit Id", "ObjectRef", "object_ref").Replace(header) + rows,
		"with a decimal point": header + strings.ReplaceAll(rows, "403", "403.0"),
	} {
		if got := roleFor(text); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
