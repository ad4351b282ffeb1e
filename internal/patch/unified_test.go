package patch

import (
	"slices"
	"strings"
	"testing"
)

func TestUnified(t *testing.T) {
	lines := slices.Collect(strings.Lines("1\n2\n3\n4\n5\n6\n7\n8\n"))
	for _, test := range []struct {
		name, path string
		file       file
		want       string
	}{
		{"a new file", "f", file{insertions: map[int]string{0: "a\nb\n"}},
			"--- /dev/null\n+++ b/f\n@@ -0,0 +1,2 @@\n+a\n+b\n"},
		{"insertions whose context touches", "f", file{exists: true, lines: lines, insertions: map[int]string{1: "a\n", 7: "b\n"}},
			"--- a/f\n+++ b/f\n@@ -1,8 +1,10 @@\n 1\n+a\n 2\n 3\n 4\n 5\n 6\n 7\n+b\n 8\n"},
		{"insertions further apart", "f", file{exists: true, lines: lines, insertions: map[int]string{1: "a\n", 8: "b\n"}},
			"--- a/f\n+++ b/f\n@@ -1,4 +1,5 @@\n 1\n+a\n 2\n 3\n 4\n@@ -6,3 +7,4 @@\n 6\n 7\n 8\n+b\n"},
		{"a space in the path", "my f", file{}, "--- /dev/null\n+++ b/my f\t\n"},
		{"a quote in the path", `"f"`, file{}, "--- /dev/null\n+++ \"b/\\\"f\\\"\"\n"},
	} {
		if got := test.file.unified(test.path); got != test.want {
			t.Errorf("%s: got\n%s\nwant\n%s", test.name, got, test.want)
		}
	}
}
