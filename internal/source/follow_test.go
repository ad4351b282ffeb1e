package source

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"
	"k8s.io/apimachinery/pkg/util/sets"
)

// following runs a scenario with notifications and with polling, on a file and on its folder, then checks the final counts.
func following(t *testing.T, want map[string]int, scenario func(t *testing.T, r *recorder, file string)) {
	t.Helper()
	for _, mode := range []string{"file", "folder", "polled file"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			file := filepath.Join(t.TempDir(), "app.log")
			appendTo(t, file, denial("first"))
			path := file
			if mode == "folder" {
				path = filepath.Dir(file)
			}
			var watcher *fsnotify.Watcher
			err := errors.New("no notifications")
			if mode != "polled file" {
				watcher, err = fsnotify.NewWatcher()
			}
			var r recorder
			var running sync.WaitGroup
			ctx, cancel := context.WithCancel(t.Context())
			defer running.Wait()
			defer cancel()
			running.Go(func() { follow(ctx, &r, []string{path}, watcher, err) })
			r.await(t, "first", 1)
			scenario(t, &r, file)
			appendTo(t, file, denial("last"))
			r.await(t, "last", 1)
			for name, count := range want {
				r.await(t, name, count)
			}
			cancel()
			running.Wait()
			for name, count := range r.counts {
				if count != max(1, want[name]) {
					t.Errorf("%q was counted %d times, want %d", name, count, max(1, want[name]))
				}
			}
			must(t, r.failures)
		})
	}
}

func appendTo(t *testing.T, path, text string) {
	t.Helper()
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	must(t, err)
	_, err = file.WriteString(text)
	must(t, err, file.Close())
}

func TestHundredRotations(t *testing.T) {
	following(t, map[string]int{"steady": 2000, "late": 100}, func(t *testing.T, _ *recorder, file string) {
		for i := range 100 {
			for range 20 {
				appendTo(t, file, denial("steady"))
			}
			old := fmt.Sprint(file, ".", i)
			must(t, os.Rename(file, old))
			time.Sleep(time.Duration(i%4) * 4 * time.Millisecond)
			appendTo(t, old, denial("late")) // The writer has not reopened yet.
		}
	})
}

func TestCopyAndTruncate(t *testing.T) {
	following(t, map[string]int{"longer-than-before": 3}, func(t *testing.T, r *recorder, file string) {
		appendTo(t, file+".1", denial("first"))
		appendTo(t, file+".2.gz", zipped(t, denial("first")))
		must(t, os.WriteFile(file, []byte(strings.Repeat(denial("longer-than-before"), 3)), 0o600))
		r.await(t, "longer-than-before", 3)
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
	following(t, map[string]int{"halves": 1}, func(t *testing.T, _ *recorder, file string) {
		appendTo(t, file, denial("halves")[:60])
		time.Sleep(3 * fastPoll)
		appendTo(t, file, denial("halves")[60:])
	})
}

func TestFileComesBackAsALink(t *testing.T) {
	following(t, map[string]int{"linked": 1, "rotated": 1}, func(t *testing.T, r *recorder, file string) {
		target := filepath.Join(t.TempDir(), "0.log")
		must(t, os.Remove(file))
		time.Sleep(2 * fastPoll)
		appendTo(t, target, denial("linked"))
		must(t, os.Symlink(target, file))
		r.await(t, "linked", 1)
		must(t, os.Rename(target, target+".20260312"))
		appendTo(t, target, denial("rotated"))
	})
}
