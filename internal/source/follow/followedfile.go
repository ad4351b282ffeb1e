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

	"golang.org/x/text/transform"

	"github.com/rbactriage/rbactriage/internal/source"
	"github.com/rbactriage/rbactriage/internal/textfile"
)

var blocks = sync.Pool{New: func() any { return new([1 << 20]byte) }}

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
	// tail is the last bytes read. If they change, the file was truncated and has grown again.
	tail []byte
	feed *source.Feed
	text io.Writer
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
	return &followedFile{sink: sink, name: name, handle: handle, info: info, lastRead: time.Now()}, nil
}

func (f *followedFile) isCompressed() bool {
	head := make([]byte, 512)
	n, _ := f.handle.ReadAt(head, 0) // A short file gives a short head.
	return textfile.IsPacked(head[:n])
}

// read takes what the file held when it was called, so that a fast writer cannot starve the other files.
func (f *followedFile) read(ctx context.Context) {
	info, err := f.handle.Stat()
	if err != nil || info.Size() == f.offset && info.ModTime().Equal(f.info.ModTime()) {
		return
	}
	f.info = info
	b, _ := blocks.Get().(*[1 << 20]byte)
	defer blocks.Put(b)
	for ctx.Err() == nil {
		n, err := f.handle.ReadAt(b[:], f.offset-int64(len(f.tail)))
		if err != nil && !errors.Is(err, io.EOF) {
			f.sink.Fail(fmt.Errorf("%s: %w", f.name, err))
			return
		}
		fresh, intact := bytes.CutPrefix(b[:n], f.tail)
		if !intact {
			f.restart()
			continue
		}
		f.write(fresh)
		const tailSize = 256
		f.tail = append(f.tail[:0], b[max(0, n-tailSize):n]...)
		if f.offset += int64(len(fresh)); len(fresh) == 0 || f.offset >= info.Size() {
			return
		}
	}
}

func (f *followedFile) write(fresh []byte) {
	if len(fresh) == 0 {
		return
	}
	if f.feed == nil {
		f.feed = source.NewFeed(f.sink, f.name, source.FeedOptions{Live: true})
		if f.text = f.feed; textfile.UTF16In(fresh) != nil {
			f.text = transform.NewWriter(f.feed, textfile.UTF16In(fresh).NewDecoder())
		}
	}
	_, _ = f.text.Write(fresh) // Neither the decoder nor the feed fails.
	f.lastRead = time.Now()
}

func (f *followedFile) restart() {
	if f.feed != nil {
		f.feed.Close()
	}
	f.feed, f.offset, f.tail = nil, 0, nil
}

func (f *followedFile) close() {
	f.restart()
	f.handle.Close()
}

func (f *followedFile) abandon() {
	if f.feed != nil {
		f.feed.Abandon()
	}
	f.handle.Close()
}
