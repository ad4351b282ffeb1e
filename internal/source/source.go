// Package source reads logs from stdin and files, and hands their denials to a [Sink].
// The packages below it read followed files and pods through the same [Feed].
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

// Feed is one source's way into the parser.
type Feed struct {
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

// FeedOptions say what kind of source a [Feed] reads.
type FeedOptions struct {
	// Live reports a last line without waiting for the next.
	Live bool
	// MayBePaste searches the start of the text for manifests.
	MayBePaste bool
	// Stamp adds what the source knows about each denial.
	Stamp func(*parser.Denial)
}

// NewFeed returns a feed whose denials have name as their source.
func NewFeed(sink Sink, name string, options FeedOptions) *Feed {
	f := &Feed{sink: sink, name: name, mayBePaste: options.MayBePaste}
	f.scanner = parser.NewScanner(func(d parser.Denial) {
		if d.Source = name; options.Stamp != nil {
			sink.Denial(stamped(d, options.Stamp))
		} else {
			sink.Denial(d)
		}
	})
	if options.Live {
		f.quiet = time.AfterFunc(quietPeriod, f.flush)
	}
	return f
}

// stamped is a function of its own so that only denials with a stamp move to the heap.
func stamped(d parser.Denial, stamp func(*parser.Denial)) parser.Denial {
	stamp(&d)
	return d
}

// Name is the source's name.
func (f *Feed) Name() string { return f.name }

func (f *Feed) Write(p []byte) (int, error) {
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

func (f *Feed) keepHead(p []byte) {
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

func (f *Feed) countLines() {
	lines := f.scanner.Lines()
	f.sink.Progress(lines-f.reported, 0)
	f.reported = lines
}

func (f *Feed) flush() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.scanner.Flush()
}

// Abandon ends a source that is still being written, whose last line may be only half there.
func (f *Feed) Abandon() {
	f.quiet.Stop()
	f.flush()
}

// Close ends a source that was read to its end.
func (f *Feed) Close() {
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
