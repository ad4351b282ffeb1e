package risk

import (
	"testing"

	"github.com/rbactriage/rbactriage/internal/rbac"
	"github.com/rbactriage/rbactriage/internal/table"
)

func TestTheTableLoadsWithCriticalRowsFirst(t *testing.T) {
	rows, err := table.Read[row](riskTable)
	if err != nil || len(rows) == 0 {
		t.Fatalf("%d rows: %v", len(rows), err)
	}
	for i := 1; i < len(rows); i++ {
		if rows[i].Risk.Above(rows[i-1].Risk) {
			t.Errorf("a lower row would hide %+v", rows[i])
		}
	}
}

func TestPins(t *testing.T) {
	for r, want := range map[rbac.Request]Pin{
		{Verb: "get", Resource: "pods"}:                         Loose,
		{Verb: "get", Resource: "secrets"}:                      Guarded,
		{Verb: "create", Resource: "pods", Subresource: "exec"}: Guarded,
		{Verb: "impersonate:user-info", Resource: "users"}:      Guarded,
		{Verb: "bind", Resource: "clusterroles"}:                Essential,
	} {
		if got := PinOf(r); got != want {
			t.Errorf("%+v: got %d, want %d", r, got, want)
		}
	}
}
