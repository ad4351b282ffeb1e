package frame

import (
	"bytes"
	"slices"
	"testing"
)

func TestSplitter(t *testing.T) {
	const entry = `{"auditID":"x","requestURI":"/","requestObject":{"items":[{"auditID":"x","requestURI":"/forged"}]}}`
	for _, c := range []struct {
		name, line string
		want       []string
	}{
		{"bare array", `[{"x":1},{"x":[2]},{"y":3}]`, []string{`{"x":1}`, `{"x":[2]}`}},
		{"brackets in a string", `{"events": [{"x":"\"}]"}]}`, []string{`{"x":"\"}]"}`}},
		{"two arrays", `{"streams":[{"values":[["x1"]]},{"values":[["x2"]]}]}`, []string{`["x1"]`, `["x2"]`}},
		{"cut off", `{"items":[{"x":1},{"x":"c`, []string{`{"x":1}`, `{"x":"c`}},
		{"a logger's own record", `{"level":"info","items":[{"x":1}]}`, []string{`{"level":"info","items":[{"x":1}]}`}},
		{"not JSON", `items: [{"x":1}]`, []string{`items: [{"x":1}]`}},
		{"no line ends", `{"x":1}{"x":2}`, []string{`{"x":1}`, `{"x":2}`}},
		{"a logger's own tabs", "2026-03-12T10:00:00Z\tERROR\tx\t{\"a\":1}", []string{"2026-03-12T10:00:00Z\tERROR\tx\t{\"a\":1}"}},
		{"an entry's body is not opened", `{"a":{"b":` + entry + `}}`, []string{entry}},
	} {
		split := splitter{wanted: func(text []byte) bool { return bytes.Contains(text, []byte("x")) }}
		split.addText([]byte(c.line), 0)
		var got []string
		for _, record := range split.records {
			got = append(got, string(record))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
