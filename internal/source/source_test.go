package source

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"
	"golang.org/x/text/encoding/unicode"

	"github.com/rbactriage/rbactriage/internal/source/sourcetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestSavedFormsGiveTheSameResult(t *testing.T) {
	clean := sourcetest.Denial("a") + "fine\n" + sourcetest.Denial("b")
	wide := func(order unicode.Endianness, bom unicode.BOMPolicy) string {
		text, err := unicode.UTF16(order, bom).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		sourcetest.Must(t, err)
		return text
	}
	for name, content := range map[string]string{
		"BOM": "\ufeff" + clean, "CR": strings.ReplaceAll(clean, "\n", "\r"), "Windows-1252": strings.ReplaceAll(clean, "é", "\xe9"),
		"UTF-16": wide(unicode.LittleEndian, unicode.UseBOM), "UTF-16BE without BOM": wide(unicode.BigEndian, unicode.IgnoreBOM),
		"gzip": sourcetest.Zipped(t, clean), "gzip in two members": sourcetest.Zipped(t, clean[:50]) + sourcetest.Zipped(t, clean[50:]), "gzip of UTF-16": sourcetest.Zipped(t, wide(unicode.LittleEndian, unicode.UseBOM)),
	} {
		var r sourcetest.Recorder
		if Stream(t.Context(), &r, name, strings.NewReader(content)); fmt.Sprint(r.Denials) != "[José/a@1 José/b@3]" || r.Failures != nil {
			t.Errorf("%s: got %v, %v", name, r.Denials, r.Failures)
		}
	}
}

func TestUnreadableFormsNameTheirCause(t *testing.T) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	sourcetest.Must(t, w.WriteHeader(&tar.Header{Name: "a.log"}), w.Close())
	whole := sourcetest.Zipped(t, sourcetest.Denial("a")+strings.Repeat("fine\n", 50_000))
	for content, want := range map[string]struct {
		message string
		denials int
	}{
		whole[:len(whole)-40]: {"damaged gzip", 1}, sourcetest.Zipped(t, sourcetest.Denial("a"))[:100] + "x": {"damaged gzip", 0},
		"PK\x03\x04rest": {"unzip -p", 0}, sourcetest.Zipped(t, archive.String()): {"tar -xOf", 0},
	} {
		var r sourcetest.Recorder
		if Stream(t.Context(), &r, "f", strings.NewReader(content)); !strings.Contains(fmt.Sprint(r.Failures), want.message) || r.Count("a") < want.denials {
			t.Errorf("got %v and %v, want %+v", r.Denials, r.Failures, want)
		}
	}
}

func TestLastLineBeforeASilenceIsReported(t *testing.T) {
	var r sourcetest.Recorder
	in, out := io.Pipe()
	defer out.Close()
	ctx, cancel := context.WithCancel(t.Context())
	var reading sync.WaitGroup
	reading.Go(func() { Stream(ctx, &r, "pipe", in) })
	fmt.Fprint(out, sourcetest.Denial("a"))
	r.Await(t, "a", 1)
	cancel()
	reading.Wait()
}
