package frame

import (
	"slices"
	"testing"
)

func TestExportEntries(t *testing.T) {
	for _, c := range []struct {
		name, line string
		want       []string
	}{
		{"bare array", `[{"a":1},{"b":[2]}]`, []string{`{"a":1}`, `{"b":[2]}`}},
		{"brackets in a string", `{"events": [{"a":"\"}]"}]}`, []string{`{"a":"\"}]"}`}},
		{"two arrays", `{"streams":[{"values":[["a"]]},{"values":[["b"]]}]}`, []string{`["a"]`, `["b"]`}},
		{"cut off", `{"items":[{"a":1},{"b":"c`, []string{`{"a":1}`, `{"b":"c`}},
		{"a logger's own record", `{"level":"info","items":[{"a":1}]}`, nil},
		{"not JSON", `items: [{"a":1}]`, nil},
	} {
		var got []string
		for _, entry := range exportEntries([]byte(c.line)) {
			got = append(got, string(entry))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
