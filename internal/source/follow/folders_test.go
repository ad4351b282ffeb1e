package follow

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rbactriage/rbactriage/internal/source/sourcetest"
)

func TestOneListingServesAllOfAFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a.log", "a.log.1", "a.log.2.gz", "b.log", "b.log-20260312"} {
		appendTo(t, name, "")
	}
	listed := folders{}
	if got := listed.rotationsOf("a.log"); !slices.Equal(got, []string{"a.log.1", "a.log.2.gz"}) {
		t.Errorf("a.log has the generations %v", got)
	}
	appendTo(t, "b.log.1", "")
	if got := listed.rotationsOf("b.log"); !slices.Equal(got, []string{"b.log-20260312"}) {
		t.Errorf("in the same round, b.log has the generations %v", got)
	}
}

// An idle follow makes one round each second, so 10 ms is 1% of a core.
func BenchmarkIdleRound(b *testing.B) {
	dir := b.TempDir()
	var names []string
	for i := range 5000 {
		name := filepath.Join(dir, fmt.Sprintf("app%d.log", i))
		if err := os.WriteFile(name, []byte("fine\n"), 0o600); err != nil {
			b.Fatal(err)
		}
		names = append(names, name)
	}
	for title, paths := range map[string][]string{"folder of 5000": {dir}, "1000 names": names[:1000], "5000 names": names} {
		b.Run(title, func(b *testing.B) {
			sink := &sourcetest.Recorder{}
			f := &follower{sink: sink, paths: paths, changes: newNotifier(sink.Warn), unopened: newUnopened(sink)}
			defer f.changes.close()
			f.round(b.Context())
			for b.Loop() {
				f.round(b.Context())
			}
			for _, file := range f.open {
				file.abandon()
			}
		})
	}
}
