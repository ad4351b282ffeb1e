//go:build unix

package follow

import (
	"fmt"
	"os"
	"syscall"
	"testing"

	"github.com/rbactriage/rbactriage/internal/outcome"
	"github.com/rbactriage/rbactriage/internal/source/sourcetest"
)

func TestFIFOsBesideAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	sourcetest.Must(t, syscall.Mkfifo("silent", 0o600), syscall.Mkfifo("fifo", 0o600))
	appendTo(t, "app.log", sourcetest.Denial("file"))
	var r sourcetest.Recorder
	stop := startAll(t, &r, "silent", "fifo", "app.log")
	defer stop()
	r.Await(t, "file", 1)
	appendTo(t, "fifo", sourcetest.Zipped(t, sourcetest.Denial("one writer")))
	r.Await(t, "one writer", 1)
	appendTo(t, "fifo", sourcetest.Denial("the next"))
	r.Await(t, "the next", 1)
	stop()
	r.CheckStates(t, states{"silent": outcome.Unread, "fifo": outcome.Read, "app.log": outcome.Read})
	appendTo(t, "silent", "") // This releases the open that was left behind.
}

func TestPipeWithoutANameEndsWithItsWriter(t *testing.T) {
	in, out, err := os.Pipe()
	sourcetest.Must(t, err)
	defer in.Close()
	_, err = out.WriteString(sourcetest.Denial("piped"))
	sourcetest.Must(t, err, out.Close())
	path := fmt.Sprint("/dev/fd/", in.Fd())
	var r sourcetest.Recorder
	Files(t.Context(), &r, []string{path})
	r.Await(t, "piped", 1)
	r.CheckStates(t, states{path: outcome.Read})
}
