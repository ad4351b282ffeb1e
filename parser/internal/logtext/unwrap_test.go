package logtext

import (
	"strings"
	"testing"
)

func unwrap(raw string) *Text {
	var unwrapper Unwrapper
	text := unwrapper.Unwrap([]byte(raw))
	return &text
}

func TestUnwrap(t *testing.T) {
	for _, c := range []struct{ name, raw, want string }{
		{"plain", `get "pods"`, `get "pods"`},
		{"several levels", `a \\\"b\\\" \\u003cc\\u003e`, `a "b" <c>`},
		{"escaped newline", `a\n  │ b`, "a\rb"},
		{"escaped CRLF", `a\r\nb`, "a\rb"},
		{"escaped slash", `pods\/log`, "pods/log"},
		{"unknown escape", `C:\dir`, `C:\dir`},
		{"backslash in a user name", `User "CORP\\nina"`, `User "CORP\nina"`},
		{"the same, escaped again", `User \"CORP\\\\nina\"\n`, "User \"CORP\\nina\"\r"},
		{"surrogate pair", `\ud83d\ude00`, "😀"},
		{"Python bytes", `Jos\xc3\xa9`, "José"},
		{"Windows-1252", "\x93Jos\xe9\x94", `"José"`},
		{"not text", "a\x81b", "a\x1ab"},
		{"curly quotes and odd spaces", "“a”\u00a0‘b’\u200b", `"a" 'b'`},
		{"colour", `\033[31ma\u001b[0m`, "a"},
		{"YAML apostrophes", `can''t`, `can't`},
		{"empty group", `API group '' in`, `API group '' in`},
		{"CSV", `User ""u"" cannot`, `User "u" cannot`},
		{"empty value, not CSV", `group "" in`, `group "" in`},
		{"HTML twice", `User &amp;quot;u&amp;quot;`, `User "u"`},
		{"entity inside a real value", `User "a &quot;b"`, `User "a &quot;b"`},
	} {
		if got := unwrap(c.raw).Plain; got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestQuotesKeepTheirDepth(t *testing.T) {
	text := unwrap(`"\"\\\"`)
	for i, want := range []int{0, 1, 3} {
		if got := text.DepthAt(i); got != want {
			t.Errorf("quote %d has depth %d, want %d", i, got, want)
		}
	}
}

func TestTooDeep(t *testing.T) {
	for backslashes, want := range map[int]bool{MaxDepth: false, MaxDepth + 1: true} {
		var unwrapper Unwrapper
		unwrapper.Unwrap([]byte(strings.Repeat(`\`, backslashes) + `"`))
		if unwrapper.TooDeep != want {
			t.Errorf("%d backslashes: TooDeep is %t", backslashes, unwrapper.TooDeep)
		}
	}
}
