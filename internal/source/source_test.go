package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
	"golang.org/x/text/encoding/unicode"

	"github.com/rbactriage/rbactriage/parser"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func denial(name string) string {
	return fmt.Sprintf(`secrets %q is forbidden: User "José" cannot get resource "secrets" in API group "" in the namespace "app"`+"\n", name)
}

// recorder is a Sink that keeps each denial as USER/NAME@LINE, and counts them by name.
type recorder struct {
	mu       sync.Mutex
	denials  []string
	counts   map[string]int
	failures error
}

func (r *recorder) Denial(d parser.Denial) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.counts == nil {
		r.counts = map[string]int{}
	}
	r.counts[d.Name]++
	r.denials = append(r.denials, fmt.Sprintf("%s/%s@%d", d.User, d.Name, d.Line))
}

func (r *recorder) Fail(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failures = errors.Join(r.failures, err)
}

func (*recorder) Opened(string, int64)     {}
func (*recorder) Progress(int, int64)      {}
func (*recorder) Manifests(string, []byte) {}
func (*recorder) Warn(error)               {}

func (r *recorder) count(name string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.counts[name]
}

func (r *recorder) await(t *testing.T, name string, count int) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); r.count(name) < count; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%q was seen %d times, want %d", name, r.count(name), count)
		}
	}
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func zipped(t *testing.T, text string) string {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, text)
	must(t, err, w.Close())
	return out.String()
}

func TestSavedFormsGiveTheSameResult(t *testing.T) {
	clean := denial("a") + "fine\n" + denial("b")
	wide := func(order unicode.Endianness, bom unicode.BOMPolicy) string {
		text, err := unicode.UTF16(order, bom).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		must(t, err)
		return text
	}
	for name, content := range map[string]string{
		"BOM": "\ufeff" + clean, "CR": strings.ReplaceAll(clean, "\n", "\r"), "Windows-1252": strings.ReplaceAll(clean, "é", "\xe9"),
		"UTF-16": wide(unicode.LittleEndian, unicode.UseBOM), "UTF-16BE without BOM": wide(unicode.BigEndian, unicode.IgnoreBOM),
		"gzip": zipped(t, clean), "gzip in two members": zipped(t, clean[:50]) + zipped(t, clean[50:]), "gzip of UTF-16": zipped(t, wide(unicode.LittleEndian, unicode.UseBOM)),
	} {
		var r recorder
		if Stream(t.Context(), &r, name, strings.NewReader(content)); fmt.Sprint(r.denials) != "[José/a@1 José/b@3]" || r.failures != nil {
			t.Errorf("%s: got %v, %v", name, r.denials, r.failures)
		}
	}
}

func TestUnreadableFormsNameTheirCause(t *testing.T) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	must(t, w.WriteHeader(&tar.Header{Name: "a.log"}), w.Close())
	whole := zipped(t, denial("a")+strings.Repeat("fine\n", 50_000))
	for content, want := range map[string]struct {
		message string
		denials int
	}{
		whole[:len(whole)-40]: {"damaged gzip", 1}, zipped(t, denial("a"))[:100] + "x": {"damaged gzip", 0},
		"PK\x03\x04rest": {"unzip -p", 0}, zipped(t, archive.String()): {"tar -xOf", 0},
	} {
		var r recorder
		if Stream(t.Context(), &r, "f", strings.NewReader(content)); !strings.Contains(fmt.Sprint(r.failures), want.message) || r.count("a") < want.denials {
			t.Errorf("got %v and %v, want %+v", r.denials, r.failures, want)
		}
	}
}

func TestLastLineBeforeASilenceIsReported(t *testing.T) {
	var r recorder
	in, out := io.Pipe()
	defer out.Close()
	ctx, cancel := context.WithCancel(t.Context())
	var reading sync.WaitGroup
	reading.Go(func() { Stream(ctx, &r, "pipe", in) })
	fmt.Fprint(out, denial("a"))
	r.await(t, "a", 1)
	cancel()
	reading.Wait()
}

func TestBookmarkSkipsExactlyWhatWasRead(t *testing.T) {
	var b bookmark
	read := func(millis ...int64) (fresh []int64) {
		b.resume()
		for _, ms := range millis {
			if b.isNew(time.UnixMilli(ms), []byte("same line")) {
				fresh = append(fresh, ms)
			}
		}
		return fresh
	}
	read(1000, 5900, 5900, 6100)
	// The replay repeats old lines, adds a third twin, and has one that was stamped early but written late.
	if got := read(1000, 5900, 5900, 5900, 6100, 5950, 6200); fmt.Sprint(got) != "[5900 5950 6200]" {
		t.Errorf("got %v", got)
	}
}
