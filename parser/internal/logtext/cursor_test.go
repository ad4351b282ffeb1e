package logtext

import (
	"slices"
	"strings"
	"testing"
)

func TestReads(t *testing.T) {
	full := strings.Repeat("x", 40)
	type read func(*Cursor, *string) bool
	var (
		literal   read = func(c *Cursor, _ *string) bool { return c.Literal("cannot put", "cannot get") }
		quoted    read = (*Cursor).Quoted
		lastValue read = (*Cursor).LastValue
		word      read = func(c *Cursor, v *string) bool { return c.Word(v, "in") }
		value     read = func(c *Cursor, v *string) bool { return c.Value(v, "in") }
		upTo      read = func(c *Cursor, v *string) bool { return c.UpTo(v, ")") }
	)
	for _, c := range []struct {
		name        string
		read        read
		raw         string
		ok          bool
		value, rest string
	}{
		{"literal", literal, " cannot get x", true, "", " x"},
		{"literal over breaks", literal, "can\nnot\nget x", true, "", " x"},
		{"literal over records", literal, "cannot\fget", false, "", "cannot\fget"},
		{"quoted over a break", quoted, "\"po\nds\" x", true, "pods", " x"},
		{"deeper quote", quoted, `"a\"b" x`, true, `a"b`, " x"},
		{"outer string ends first", quoted, `\"a" x \"`, false, "", `"a" x "`},
		{"apostrophe", quoted, `'o'neil' x`, true, "o'neil", " x"},
		{"quoted over a full line", quoted, "\"a\n" + full + "\nb\"", true, "a" + full + "b", ""},
		{"quoted over a short line", quoted, "\"a\nok\nb\"", false, "", "\"a\nok\nb\""},
		{"quote that opens a word", quoted, "\"a\n\"b\"", false, "", "\"a\n\"b\""},
		{"word below a short line", word, "\nok\nadmin in x", false, "", "\nok\nadmin in x"},
		{"word", word, "admin in x", true, "admin", " in x"},
		{"empty word", word, " in x", true, "", "in x"},
		{"value in quotes", value, `"a b" in x`, true, "a b", " x"},
		{"value without quotes", value, `a in x`, true, "a", " x"},
		{"value before other words", value, `"a" at x`, false, "", `"a" at x`},
		{"last value", lastValue, "team-1. Next", true, "team-1", ". Next"},
		{"shortened last value", lastValue, "team...", false, "", "team..."},
		{"up to", upTo, "a\nb) c", true, "a b", " c"},
	} {
		cursor := unwrap(c.raw).CursorAt(0)
		var got string
		ok := c.read(&cursor, &got)
		rest := cursor.Plain[cursor.Pos:]
		if ok != c.ok || got != c.value || rest != c.rest {
			t.Errorf("%s: got %t, %q before %q; want %t, %q before %q", c.name, ok, got, rest, c.ok, c.value, c.rest)
		}
	}
}

func TestTouchedEndSaysWhetherMoreTextCouldMatter(t *testing.T) {
	for raw, want := range map[string]bool{`"open`: true, "\"open\f": false, `"closed" x`: false} {
		cursor := unwrap(raw).CursorAt(0)
		var value string
		cursor.Quoted(&value)
		if cursor.TouchedEnd != want {
			t.Errorf("%q: TouchedEnd is %t", raw, cursor.TouchedEnd)
		}
	}
}

func TestSearchesCrossBreaks(t *testing.T) {
	text := unwrap("it is for\nbidden")
	if got := text.Find(0, "is forbidden"); got != 3 {
		t.Errorf("Find gives %d", got)
	}
	if got := text.LiteralStart(len(text.Plain), "is forbidden"); got != 3 {
		t.Errorf("LiteralStart gives %d", got)
	}
	if got := text.FindExact(0, "is forbidden"); got != -1 {
		t.Errorf("FindExact gives %d", got)
	}
}

func TestList(t *testing.T) {
	for _, c := range []struct {
		raw  string
		want []string
		ok   bool
	}{
		{`["a" "", "b c"]`, []string{"a", "", "b c"}, true},
		{"[a\nb]", []string{"a", "b"}, true},
		{"[]", nil, true},
		{"[a b", nil, false},
		{"[a\nok\nb]", nil, false},
		{`["a" b]`, nil, false},
		{`["a" Verbs:["get"]`, nil, false},
	} {
		cursor := unwrap(c.raw).CursorAt(0)
		got, ok := cursor.List()
		if ok != c.ok || !slices.Equal(got, c.want) {
			t.Errorf("%q: got %q, %t", c.raw, got, ok)
		}
	}
}

func TestProse(t *testing.T) {
	for _, c := range []struct{ name, raw, want string }{
		{"record ends", "no way\fnext", "no way"},
		{"outer string ends", `no way" key="v"`, "no way"},
		{"outer bracket ends", "no (real) way) next", "no (real) way"},
		{"outer apostrophe ends", "no way',", "no way"},
		{"inner value", `label "a)" is set`, `label "a)" is set`},
		{"trailer", "no way. Received status: x", "no way"},
		{"unrelated line", "no way\nnext", "no way"},
		{"escaped break", `no\nway`, "no way"},
		{"open bracket", "[a\nb: c]", "[a b: c]"},
		{"list after a colon", "policies:\n\nfirst", "policies: first"},
		{"next key", "a,\nreason: x", "a,"},
		{"next message", "a,\npods is forbidden", "a,"},
	} {
		cursor := unwrap(c.raw).CursorAt(0)
		if got := cursor.Prose(0); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
