package follow

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/rbactriage/rbactriage/internal/outcome"
	"github.com/rbactriage/rbactriage/internal/source"
	"github.com/rbactriage/rbactriage/internal/textfile"
)

// overlapSize is how much of what was read is read again, to see that it is still there.
const overlapSize = 256

type block [1 << 20]byte

var blocks = sync.Pool{New: func() any { return new(block) }}

// followedFile is an open file and how far it has been read.
type followedFile struct {
	sink   source.Sink
	name   string
	handle *os.File
	info   os.FileInfo
	// named says that it still has the name that it is followed by.
	named    bool
	lastRead time.Time

	offset int64
	// overlap is the last bytes read. If they change, the file was truncated and has grown again.
	overlap []byte
	// The decoder writes to the feed. Both are nil until the file has content.
	decoder *textfile.Writer
	feed    *source.Feed
}

func openFollowed(sink source.Sink, name string) (*followedFile, error) {
	handle, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	info, err := handle.Stat()
	if err != nil {
		return nil, errors.Join(err, handle.Close())
	}
	return &followedFile{sink: sink, name: name, named: true, handle: handle, info: info, lastRead: time.Now()}, nil
}

// checkName notices that the file was renamed or deleted, and starts its idle time.
func (f *followedFile) checkName() {
	if !f.named {
		return
	}
	info, err := os.Stat(f.name)
	if err != nil || !os.SameFile(info, f.info) {
		f.named = false
		f.lastRead = time.Now()
	}
}

// foundAs gives a file that lost its name a new one, unless that is an old generation's.
func (f *followedFile) foundAs(c candidate) {
	if !f.named && !c.isRotation() {
		f.name = c.name
		f.named = true
	}
}

// read takes what the file held when it was called, so that a fast writer cannot starve the other files.
func (f *followedFile) read(ctx context.Context) {
	info, err := f.handle.Stat()
	if err != nil {
		return
	}
	if info.Size() == f.offset && info.ModTime().Equal(f.info.ModTime()) {
		return
	}
	f.info = info
	buffer := blocks.Get().(*block)
	defer blocks.Put(buffer)
	for ctx.Err() == nil {
		size, err := f.handle.ReadAt(buffer[:], f.offset-int64(len(f.overlap)))
		if err != nil && !errors.Is(err, io.EOF) {
			f.sink.Ended(outcome.Cut(f.name, fmt.Errorf("%s: %w", f.name, err)))
			return
		}
		fresh, intact := bytes.CutPrefix(buffer[:size], f.overlap)
		if !intact {
			f.restart()
			continue
		}
		if len(fresh) == 0 {
			return
		}
		f.parse(fresh)
		f.overlap = append(f.overlap[:0], buffer[max(0, size-overlapSize):size]...)
		f.offset += int64(len(fresh))
		if f.offset >= info.Size() {
			return
		}
	}
}

func (f *followedFile) parse(fresh []byte) {
	if f.feed == nil {
		f.feed = source.NewFeed(f.sink, f.name, source.FeedOptions{Live: true})
		f.decoder = textfile.NewWriter(f.feed)
	}
	_, _ = f.decoder.Write(fresh) // Neither the decoder nor the feed fails.
	f.lastRead = time.Now()
}

// restart ends the text so far. What the file holds next is read from its start, and may have another encoding.
func (f *followedFile) restart() {
	if f.feed != nil {
		_ = f.decoder.Close() // Neither the decoder nor the feed fails.
		f.feed.Close()
	}
	f.decoder, f.feed = nil, nil
	f.offset, f.overlap = 0, nil
}

// close ends a file that nobody writes any more.
func (f *followedFile) close() {
	f.restart()
	f.handle.Close()
}

// abandon ends a file whose last line may be only half written.
func (f *followedFile) abandon() {
	if f.feed != nil {
		f.feed.Abandon()
	}
	f.handle.Close()
}
