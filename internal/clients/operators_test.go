package clients

import (
	"strings"
	"testing"

	"github.com/rbactriage/rbactriage/internal/table"
)

func TestEveryOperatorLoadsAndCanBeFound(t *testing.T) {
	rows, err := table.Read[Operator](operatorTable)
	if err != nil || len(rows) == 0 {
		t.Fatalf("%d rows: %v", len(rows), err)
	}
	for _, row := range rows {
		for _, account := range row.Accounts {
			if got := RunningAs(account); got == nil || got.Name != row.Name {
				t.Errorf("the account %s gives %v, want %s", account, got, row.Name)
			}
		}
		for _, api := range row.APIs {
			resource, group, _ := strings.Cut(api, ".")
			if got := Serving(group, resource); len(got) != 1 || got[0].Name != row.Name {
				t.Errorf("the API %s gives %v, want %s", api, got, row.Name)
			}
		}
	}
}
