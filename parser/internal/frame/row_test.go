package frame

import (
	"reflect"
	"testing"
)

func TestRowOf(t *testing.T) {
	for line, want := range map[string]Row{
		"kind: Event":         {Key: []byte("kind")},
		"  - a.io/b-c:":       {Indent: 4, IsItem: true, Key: []byte("a.io/b-c")},
		`    "message": "a",`: {Indent: 4, Key: []byte("message")},
		"  two words: a":      {Indent: 2},
		"https://example.com": {},
	} {
		if got := RowOf([]byte(line)); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, want %+v", line, got, want)
		}
	}
}
