package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/rbactriage/rbactriage/internal/textfile"
)

// Text reads text that the user gave directly.
func Text(sink Sink, name, text string) {
	sink.Opened(name, 0)
	f := NewFeed(sink, name, FeedOptions{MayBePaste: true})
	defer f.Close()
	_, _ = io.Copy(f, textfile.WithLF(strings.NewReader(text))) // Neither side can fail.
}

// IsLive reports whether a file may go on without end, as a pipe or a terminal does.
func IsLive(r io.Reader) bool {
	file, ok := r.(*os.File)
	if !ok {
		return true
	}
	info, err := file.Stat()
	return err != nil || !info.Mode().IsRegular()
}

// Stream reads r until it ends or ctx does.
func Stream(ctx context.Context, sink Sink, name string, r io.Reader) {
	live, size := IsLive(r), int64(0)
	if file, ok := r.(*os.File); ok && !live {
		if info, err := file.Stat(); err == nil {
			size, r = info.Size(), progressReader{r, sink}
		}
	}
	sink.Opened(name, size)
	f := NewFeed(sink, name, FeedOptions{Live: live, MayBePaste: true})
	defer f.Close()
	if err := copyAhead(ctx, f, r); err != nil {
		sink.Fail(fmt.Errorf("%s: %w", name, err))
	}
}

type progressReader struct {
	io.Reader
	sink Sink
}

func (p progressReader) Read(b []byte) (int, error) {
	n, err := p.Reader.Read(b)
	p.sink.Progress(0, int64(n))
	return n, err
}

type block struct {
	data [1 << 20]byte
	size int
}

var blocks = sync.Pool{New: func() any { return new(block) }}

// copyAhead decodes r into w. One goroutine reads while the caller's parses, and a read that blocks does not hold up a cancel.
func copyAhead(ctx context.Context, w io.Writer, r io.Reader) error {
	filled := make(chan *block, 2)
	var readErr error
	go func() {
		defer close(filled)
		if r, readErr = textfile.Decode(r); readErr != nil {
			return
		}
		for readErr == nil {
			b, _ := blocks.Get().(*block)
			b.size, readErr = r.Read(b.data[:])
			select {
			case filled <- b:
			case <-ctx.Done():
				return
			}
		}
	}()
	for {
		select {
		case b, more := <-filled:
			if !more {
				if errors.Is(readErr, io.EOF) {
					return nil
				}
				return readErr
			}
			if _, err := w.Write(b.data[:b.size]); err != nil {
				return err
			}
			blocks.Put(b)
		case <-ctx.Done():
			return nil
		}
	}
}

// Files reads a file, or every file under a folder in order of name.
func Files(ctx context.Context, sink Sink, path string) {
	textfile.Walk(path, sink.Fail, func(name string, isDir bool) {
		if isDir || ctx.Err() != nil {
			return
		}
		file, err := os.Open(name)
		if err != nil {
			sink.Fail(err)
			return
		}
		defer file.Close()
		Stream(ctx, sink, name, file)
	})
}
