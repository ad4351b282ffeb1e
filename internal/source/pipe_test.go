//go:build unix

package source

import (
	"context"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rbactriage/rbactriage/internal/outcome"
	"github.com/rbactriage/rbactriage/internal/source/sourcetest"
)

func TestStopEndsTheWaitForAWriter(t *testing.T) {
	t.Chdir(t.TempDir())
	sourcetest.Must(t, syscall.Mkfifo("fifo", 0o600))
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	var r sourcetest.Recorder
	Files(ctx, &r, "fifo")
	r.CheckStates(t, states{"fifo": outcome.Unread})
	if !strings.Contains(fmt.Sprint(r.Failures), "waiting for a writer") {
		t.Fatalf("the reason is %v", r.Failures)
	}
	sourcetest.Must(t, os.WriteFile("fifo", nil, 0o600)) // This releases the open that was left behind.
}
