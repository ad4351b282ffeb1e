package logtext

import "testing"

func TestStartsRecord(t *testing.T) {
	for line, want := range map[string]bool{
		"E0312 10:00:00.000001 1 x.go:1] a":      true,
		"Mar 12 10:00:00 host kubelet[1]: a":     true,
		`{"level":"error"}`:                      true,
		"2026-03-12T09:00:00Z ERROR a":           true,
		"2026-03-12T09:00:00Z level=error":       true,
		"2026-03-12T09:00:00Z\tERROR\tZ a":       true,
		"2026-03-12T09:00:00Z cannot list":       false,
		"2026-03-12T09:00:00Z │ Error: a":        false,
		`resource "pods" in API group "" in the`: false,
		"":                                       false,
	} {
		if got := StartsRecord([]byte(line)); got != want {
			t.Errorf("%q: got %t", line, got)
		}
	}
}
