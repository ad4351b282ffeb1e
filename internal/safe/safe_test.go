package safe_test

import (
	"os/exec"
	"testing"

	"github.com/rbactriage/rbactriage/internal/safe"
)

func TestLine(t *testing.T) {
	if got, want := safe.Line("é\n\x1b[2J\u202e\xff"), `é\n\x1b[2J\u202e\ufffd`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCommandPassesWordsThroughAShellUnchanged(t *testing.T) {
	for _, word := range []string{"", "a b", "$(echo x)", "`echo x`", "it's", `"; echo x #`, "*", "~", `\`} {
		got, err := exec.CommandContext(t.Context(), "sh", "-c", safe.Command("printf", "[%s]", word)).Output()
		if err != nil || string(got) != "["+word+"]" {
			t.Errorf("%q arrived as %q (%v)", word, got, err)
		}
	}
}
