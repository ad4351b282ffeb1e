package source

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rbactriage/rbactriage/internal/outcome"
	"github.com/rbactriage/rbactriage/internal/source/sourcetest"
	"github.com/rbactriage/rbactriage/parser"
)

type states = map[string]outcome.SourceState

// stopper stops the reading at the first denial.
type stopper struct {
	sourcetest.Recorder
	stop func()
}

func (s *stopper) Denial(parser.Denial) { s.stop() }

func newStopper(t *testing.T) (context.Context, *stopper) {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	return ctx, &stopper{stop: cancel}
}

// inFolderWith moves the test into a folder that holds these files.
func inFolderWith(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		sourcetest.Must(t, os.WriteFile(name, []byte(content), 0o600))
	}
}

func TestEachFileEndsOnce(t *testing.T) {
	long := sourcetest.Zipped(t, strings.Repeat("fine\n", 50_000))
	inFolderWith(t, map[string]string{"empty": "", "plain": "fine\n", "whole.gz": long, "cut.gz": long[:len(long)-40], "a.zip": "PK\x03\x04rest"})
	sourcetest.Must(t, os.Symlink("nowhere", "broken"))
	var r sourcetest.Recorder
	Files(t.Context(), &r, ".")
	Files(t.Context(), &r, filepath.Join("no", "file"))
	r.CheckStates(t, states{
		"empty": outcome.Read, "plain": outcome.Read, "whole.gz": outcome.Read, "cut.gz": outcome.PartlyRead,
		"a.zip": outcome.Unread, "broken": outcome.Unread, filepath.Join("no", "file"): outcome.Unread,
	})
}

func TestStopCutsAFileAndLeavesTheRestUnread(t *testing.T) {
	for form, content := range map[string]string{"plain": largeLog(), "gzip": sourcetest.Zipped(t, largeLog())} {
		t.Run(form, func(t *testing.T) {
			inFolderWith(t, map[string]string{"a": "fine\n", "b": content, "c": "fine\n"})
			ctx, r := newStopper(t)
			Files(ctx, r, ".")
			Stream(ctx, r, "stdin", strings.NewReader("fine\n"))
			r.CheckStates(t, states{"a": outcome.Read, "b": outcome.PartlyRead, "c": outcome.Unread, "stdin": outcome.Unread})
		})
	}
}

func TestStopIsAPipesEnd(t *testing.T) {
	in, out := io.Pipe()
	defer out.Close()
	ctx, r := newStopper(t)
	Stream(ctx, r, "stdin", io.MultiReader(strings.NewReader(sourcetest.Denial("a")), in))
	r.CheckStates(t, states{"stdin": outcome.Read})
}
