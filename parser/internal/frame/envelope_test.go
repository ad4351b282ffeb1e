package frame

import "testing"

func TestOpenEnvelope(t *testing.T) {
	for _, c := range []struct {
		name, raw, want string
		partial         bool
	}{
		{"none", "text\r", "text", false},
		{"CRI", "2026-03-12T09:00:00Z stdout F text", "text", false},
		{"CRI, partial", "2026-03-12T09:00:00Z stderr P te", "te", true},
		{"a time, but not CRI", "2026-03-12T09:00:00Z stdout is closed", "2026-03-12T09:00:00Z stdout is closed", false},
		{"Docker", `{"log":"a\nb\n","stream":"stdout"}`, "a\rb", false},
		{"Docker, partial", `{"log":"te","stream":"stdout"}`, "te", true},
		{"a log field, but not Docker", `{"log":"text"}`, `{"log":"text"}`, false},
		{"journald's bytes", `{"MESSAGE":[97,10,98]}`, "a\rb", false},
		{"journald's string", `{"MESSAGE":"text"}`, `{"MESSAGE":"text"}`, false},
	} {
		got, partial := openEnvelope([]byte(c.raw))
		if string(got) != c.want || partial != c.partial {
			t.Errorf("%s: got %q, %t; want %q, %t", c.name, got, partial, c.want, c.partial)
		}
	}
}
