package logtext

import "testing"

func TestAppendLine(t *testing.T) {
	for _, c := range []struct{ name, first, second, want string }{
		{"plain", "a", "b", "a\nb"},
		{"borders", "│ a   │", "> // b |", "a\nb"},
		{"colour", "\x1b[31m│\x1b[0m a", "b\x1b[K", "a\nb"},
		{"CI time", "a", "2026-03-12T09:00:00.1Z cannot", "a\ncannot"},
		{"form feed", "a\fb", "c", "a b\nc"},
		{"YAML fold", `a\`, `  \ b`, "a\nb"},
		{"split escape", `a\`, `"b`, "a\n\\\"b"},
		{"split \\u escape", `a\u00`, `22`, "a\n\\u0022"},
		{"split entity", `a&qu`, `ot;`, "a\n&quot;"},
		{"word that starts with u", `the use`, `r`, "the use\nr"},
	} {
		raw := AppendFirstLine(nil, []byte(c.first))
		raw = AppendLine(raw, LineBreak, []byte(c.second))
		if string(raw) != c.want {
			t.Errorf("%s: got %q, want %q", c.name, raw, c.want)
		}
	}
}
