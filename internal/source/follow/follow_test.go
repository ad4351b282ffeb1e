package follow

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rbactriage/rbactriage/internal/source"
	"github.com/rbactriage/rbactriage/internal/source/sourcetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// following runs a scenario with notifications and with polling, on a file and on its folder, then checks the final counts.
func following(t *testing.T, want map[string]int, scenario func(t *testing.T, r *sourcetest.Recorder, file string)) {
	t.Helper()
	for _, mode := range []string{"file", "folder", "polled file"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			file := filepath.Join(t.TempDir(), "app.log")
			appendTo(t, file, sourcetest.Denial("first"))
			path := file
			if mode == "folder" {
				path = filepath.Dir(file)
			}
			var r sourcetest.Recorder
			changes := newNotifier(r.Warn)
			defer changes.close()
			if mode == "polled file" {
				changes = &notifier{polling: true}
			}
			stop := start(t, &r, path, changes)
			defer stop()
			r.Await(t, "first", 1)
			scenario(t, &r, file)
			appendTo(t, file, sourcetest.Denial("last"))
			r.Await(t, "last", 1)
			for name, count := range want {
				r.Await(t, name, count)
			}
			stop()
			for name, count := range r.Counts {
				if count != max(1, want[name]) {
					t.Errorf("%q was counted %d times, want %d", name, count, max(1, want[name]))
				}
			}
			if r.Opens != r.Ends {
				t.Errorf("%d sources were opened, and %d ended", r.Opens, r.Ends)
			}
			sourcetest.Must(t, r.Failures)
		})
	}
}

// start follows a path until stop is called.
func start(t *testing.T, r *sourcetest.Recorder, path string, changes *notifier) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { follow(ctx, r, []string{path}, changes) })
	return func() {
		cancel()
		running.Wait()
	}
}

func appendTo(t *testing.T, path, text string) {
	t.Helper()
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	sourcetest.Must(t, err)
	_, err = file.WriteString(text)
	sourcetest.Must(t, err, file.Close())
}

func TestHundredRotations(t *testing.T) {
	following(t, map[string]int{"steady": 2000, "late": 100}, func(t *testing.T, _ *sourcetest.Recorder, file string) {
		for i := range 100 {
			for range 20 {
				appendTo(t, file, sourcetest.Denial("steady"))
			}
			old := fmt.Sprint(file, ".", i)
			sourcetest.Must(t, os.Rename(file, old))
			time.Sleep(time.Duration(i%4) * 4 * time.Millisecond)
			appendTo(t, old, sourcetest.Denial("late")) // The writer has not reopened yet.
		}
	})
}

func TestCopyAndTruncate(t *testing.T) {
	following(t, map[string]int{"longer-than-before": 3}, func(t *testing.T, r *sourcetest.Recorder, file string) {
		appendTo(t, file+".1", sourcetest.Denial("first"))
		appendTo(t, file+".2.gz", sourcetest.Zipped(t, sourcetest.Denial("first")))
		sourcetest.Must(t, os.WriteFile(file, []byte(strings.Repeat(sourcetest.Denial("longer-than-before"), 3)), 0o600))
		r.Await(t, "longer-than-before", 3)
	})
}

func TestRotatedNames(t *testing.T) {
	for name, want := range map[string]string{"app.log.1": "app.log", "app.log-2026-03-12.gz": "app.log", "worker-20260312": "worker", "worker-1": "", "app.log2": ""} {
		if got := currentOf(name, sets.New("app.log", "worker")); got != want {
			t.Errorf("%s is a generation of %q, want %q", name, got, want)
		}
	}
}

func TestHalfWrittenLine(t *testing.T) {
	following(t, map[string]int{"halves": 1}, func(t *testing.T, _ *sourcetest.Recorder, file string) {
		appendTo(t, file, sourcetest.Denial("halves")[:60])
		time.Sleep(3 * fastPoll)
		appendTo(t, file, sourcetest.Denial("halves")[60:])
	})
}

func TestFileComesBackAsALink(t *testing.T) {
	following(t, map[string]int{"linked": 1, "rotated": 1}, func(t *testing.T, r *sourcetest.Recorder, file string) {
		target := filepath.Join(t.TempDir(), "0.log")
		sourcetest.Must(t, os.Remove(file))
		time.Sleep(2 * fastPoll)
		appendTo(t, target, sourcetest.Denial("linked"))
		sourcetest.Must(t, os.Symlink(target, file))
		r.Await(t, "linked", 1)
		sourcetest.Must(t, os.Rename(target, target+".20260312"))
		appendTo(t, target, sourcetest.Denial("rotated"))
	})
}

func TestSavedFormsGiveTheSameFollowedAsReadOnce(t *testing.T) {
	text := sourcetest.Denial("a") + "fine\n" + sourcetest.Denial("b") + sourcetest.Denial("c")
	for name, content := range sourcetest.SavedForms(t, text) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file := filepath.Join(t.TempDir(), "app.log")
			// The cut falls inside a line, and inside a character of UTF-16.
			cut := len(content)/2 | 1
			appendTo(t, file, content[:cut])
			var followed, once sourcetest.Recorder
			stop := start(t, &followed, file, &notifier{polling: true})
			defer stop()
			followed.Await(t, "a", 1)
			appendTo(t, file, content[cut:])
			followed.Await(t, "c", 1)
			stop()
			source.Files(t.Context(), &once, file)
			if !slices.Equal(followed.Denials, once.Denials) {
				t.Errorf("followed, it gives %v, and read once %v", followed.Denials, once.Denials)
			}
			sourcetest.Must(t, followed.Failures, once.Failures)
		})
	}
}

func TestTruncatedFileMayChangeItsEncoding(t *testing.T) {
	file := filepath.Join(t.TempDir(), "app.log")
	appendTo(t, file, sourcetest.SavedForms(t, sourcetest.Denial("wide"))["UTF-16LE"])
	var r sourcetest.Recorder
	defer start(t, &r, file, &notifier{polling: true})()
	r.Await(t, "wide", 1)
	sourcetest.Must(t, os.WriteFile(file, []byte(sourcetest.Denial("plain")), 0o600))
	r.Await(t, "plain", 1)
}

func TestCompressedFileIsReadOnce(t *testing.T) {
	dir := t.TempDir()
	appendTo(t, filepath.Join(dir, "old.log.gz"), sourcetest.Zipped(t, sourcetest.Denial("old")))
	var r sourcetest.Recorder
	stop := start(t, &r, dir, &notifier{polling: true})
	defer stop()
	r.Await(t, "old", 1)
	appendTo(t, filepath.Join(dir, "recent.log"), sourcetest.Denial("recent"))
	r.Await(t, "recent", 1)
	stop()
	if got := r.Count("old"); got != 1 {
		t.Errorf("the compressed file was read %d times", got)
	}
}

func TestLinesThatEndInCRArriveOneAtATime(t *testing.T) {
	file := filepath.Join(t.TempDir(), "app.log")
	appendTo(t, file, "")
	var r sourcetest.Recorder
	stop := start(t, &r, file, &notifier{polling: true})
	defer stop()
	for _, name := range []string{"a", "b"} {
		appendTo(t, file, strings.ReplaceAll(sourcetest.Denial(name), "\n", "\r"))
		r.Await(t, name, 1)
	}
	stop()
	if got := fmt.Sprint(r.Denials); got != "[José/a@1 José/b@2]" {
		t.Errorf("got %s", got)
	}
}
