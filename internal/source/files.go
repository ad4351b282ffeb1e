package source

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/rbactriage/rbactriage/internal/outcome"
	"github.com/rbactriage/rbactriage/internal/textfile"
)

// Text reads text that the user gave directly.
func Text(sink Sink, name, text string) {
	sink.Opened(name, 0)
	feed := NewFeed(sink, name, FeedOptions{MayBePaste: true})
	_, _ = io.WriteString(feed, textfile.WithLF(text)) // A feed never fails.
	feed.Close()
	sink.Ended(outcome.Whole(name))
}

// Files reads a file, or every file under a folder in order of name.
func Files(ctx context.Context, sink Sink, path string) {
	miss := func(err error) { sink.Ended(outcome.Missed(textfile.PathOf(err, path), err)) }
	textfile.Walk(path, miss, func(name string, isDir bool) {
		if isDir {
			return
		}
		file, err := open(ctx, name)
		if err != nil {
			sink.Ended(outcome.Missed(name, err))
			return
		}
		defer file.Close()
		Stream(ctx, sink, name, file)
	})
}

// Stream reads r until it ends or ctx does.
func Stream(ctx context.Context, sink Sink, name string, r io.Reader) {
	if ctx.Err() != nil {
		sink.Ended(outcome.Missed(name, ErrNotReached))
		return
	}
	size, isRegular := regularSize(r)
	sink.Opened(name, size)
	feed := NewFeed(sink, name, FeedOptions{Live: !isRegular, MayBePaste: true})
	err := read(ctx, feed, r)
	feed.Close()
	if !isRegular && errors.Is(err, ErrInterrupted) {
		err = nil // That is how a pipe is ended.
	}
	sink.Ended(ending(name, err))
}

// read takes the fastest way that r allows.
func read(ctx context.Context, feed *Feed, r io.Reader) error {
	size, isRegular := regularSize(r)
	if !isRegular {
		return decodeAhead(ctx, feed, r)
	}
	file, isFile := r.(*os.File)
	if isFile && size >= minPiecesFile && isPlainFromStart(file) {
		return readFileInPieces(ctx, feed, file)
	}
	return decodeAhead(ctx, feed, progressReader{r, feed.sink})
}

// isPlainFromStart is false for a redirected stdin of which another program has read a part.
func isPlainFromStart(file *os.File) bool {
	offset, err := file.Seek(0, io.SeekCurrent)
	return err == nil && offset == 0 && textfile.IsPlain(file)
}

// IsLive reports whether a file may go on without end, as a pipe or a terminal does.
func IsLive(r io.Reader) bool {
	_, isRegular := regularSize(r)
	return !isRegular
}

func regularSize(r io.Reader) (size int64, isRegular bool) {
	file, ok := r.(*os.File)
	if !ok {
		return 0, false
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return 0, false
	}
	return info.Size(), true
}

// progressReader counts the bytes before they are decoded, as the file's size does.
type progressReader struct {
	io.Reader
	sink Sink
}

func (p progressReader) Read(b []byte) (int, error) {
	n, err := p.Reader.Read(b)
	p.sink.Progress(0, int64(n))
	return n, err
}
