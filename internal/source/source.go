// Package source reads logs from stdin, files, followed files, pods and events, and hands their denials to a [Sink].
package source

import (
	"bytes"
	"fmt"
	"sync"
	"time"

	"github.com/rbactriage/rbactriage/parser"
)

// Sink receives what sources read. Its methods are called from several goroutines.
type Sink interface {
	Denial(parser.Denial)
	// Opened announces a source, and its size if that is known.
	Opened(name string, size int64)
	// Progress adds to the lines read, and to the bytes read from sources of known size. It also precedes each batch of denials.
	Progress(lines int, bytes int64)
	// Manifests offers the start of a source that seems to hold Kubernetes manifests.
	Manifests(name string, text []byte)
	// Warn reports something that left the result standing, and Fail input that could not be read.
	Warn(error)
	Fail(error)
}

const (
	// quietPeriod is how long a live source may be silent before its last line is taken as whole.
	quietPeriod = 40 * time.Millisecond
	// maxPastedText is how much of a source is searched for manifests. People paste less, and logs hold none.
	maxPastedText = 1 << 20
)

// feed is one source's way into the parser.
type feed struct {
	sink Sink
	name string

	mu       sync.Mutex
	scanner  *parser.Scanner
	reported int
	quiet    *time.Timer
	// head is the start of the text, kept only while it may turn out to be a paste.
	head         []byte
	mayBePaste   bool
	hasManifests bool
}

type feedOptions struct {
	// live reports a last line without waiting for the next.
	live       bool
	mayBePaste bool
	// stamp adds what the source knows about each denial.
	stamp func(*parser.Denial)
}

func newFeed(sink Sink, name string, options feedOptions) *feed {
	f := &feed{sink: sink, name: name, mayBePaste: options.mayBePaste}
	f.scanner = parser.NewScanner(func(d parser.Denial) {
		if d.Source = name; options.stamp != nil {
			sink.Denial(stamped(d, options.stamp))
		} else {
			sink.Denial(d)
		}
	})
	if options.live {
		f.quiet = time.AfterFunc(quietPeriod, f.flush)
	}
	return f
}

// stamped is a function of its own so that only denials with a stamp move to the heap.
func stamped(d parser.Denial, stamp func(*parser.Denial)) parser.Denial {
	stamp(&d)
	return d
}

func (f *feed) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.mayBePaste {
		f.keepHead(p)
	}
	f.sink.Progress(0, 0)
	n, err := f.scanner.Write(p)
	if f.countLines(); f.quiet != nil {
		f.quiet.Reset(quietPeriod)
	}
	return n, err
}

func (f *feed) keepHead(p []byte) {
	const overlap = 32
	from := max(0, len(f.head)-overlap)
	f.head = append(f.head, p[:min(len(p), maxPastedText-len(f.head))]...)
	f.hasManifests = f.hasManifests || bytes.Contains(f.head[from:], []byte("roleRef:")) || bytes.Contains(f.head[from:], []byte("kind: CustomResourceDefinition"))
	if f.hasManifests {
		f.sink.Manifests(f.name, f.head)
	}
	if len(f.head) == maxPastedText {
		f.head, f.mayBePaste = nil, false
	}
}

func (f *feed) countLines() {
	lines := f.scanner.Lines()
	f.sink.Progress(lines-f.reported, 0)
	f.reported = lines
}

func (f *feed) flush() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.scanner.Flush()
}

// abandon ends a source that is still being written, whose last line may be only half there.
func (f *feed) abandon() {
	f.quiet.Stop()
	f.flush()
}

func (f *feed) close() {
	if f.quiet != nil {
		f.quiet.Stop()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.scanner.Close(); err != nil {
		f.sink.Warn(fmt.Errorf("%s: %w", f.name, err))
	}
	f.countLines()
}
