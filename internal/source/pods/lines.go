package pods

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"
)

const (
	// maxLogLine matches the parser's limit on a record.
	maxLogLine = 4 << 20
	// lineBufferSize is small because every open stream holds one.
	lineBufferSize = 16 << 10
)

// logPart says how much of a log a stream covers.
type logPart struct {
	// skipsStart says that --tail left out earlier lines, which a later stream must not bring in.
	skipsStart bool
	// reachesEnd says that the stream's end is the log's end, and not perhaps a cut.
	reachesEnd bool
}

// copyLines feeds a stream's new lines to the parser.
func (t *tail) copyLines(stream io.Reader, part logPart) error {
	t.awaitPredecessor()
	t.bookmark.resume()
	needsFloor := part.skipsStart
	if needsFloor {
		t.bookmark.floor = time.Now() // If no line comes, only the clock can mark the start.
	}
	lines := bufio.NewReaderSize(stream, lineBufferSize)
	var at time.Time
	for {
		line, err := readLine(lines)
		if failure := runtimeFailure(line); failure != nil {
			return failure
		}
		if errors.Is(err, io.EOF) && !at.IsZero() {
			if failure := trailingFailure(line); failure != nil {
				return failure
			}
		}
		if err != nil {
			line = t.finishLastLine(line, err, part)
		}
		if len(line) > maxLogLine {
			t.sink.Warn(fmt.Errorf("%s: a line is longer than the limit of %d MiB, and its middle was dropped", t.feed.Name(), maxLogLine>>20))
		}
		if len(line) > 0 {
			at, line = cutTimestamp(line, at)
			if needsFloor {
				t.bookmark.floor = at
				needsFloor = false
			}
			t.feedIfNew(at, line)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// finishLastLine returns what came after a stream's last newline as a line, or nil if more of it may follow.
func (t *tail) finishLastLine(rest []byte, streamErr error, part logPart) []byte {
	endedCleanly := errors.Is(streamErr, io.EOF)
	// What came twice alike is all there is.
	isWhole := part.reachesEnd || bytes.Equal(rest, t.unfinished)
	if len(rest) > 0 && endedCleanly && isWhole {
		t.unfinished = nil
		return append(rest, '\n')
	}
	if !part.reachesEnd {
		t.unfinished = append([]byte(nil), rest...) // It is nil if rest is empty.
	}
	return nil
}

func (t *tail) feedIfNew(at time.Time, line []byte) {
	isNew := t.bookmark.record(at, line)
	if !isNew {
		return
	}
	if t.bookmark.takeGap() {
		t.sink.Warn(fmt.Errorf("%s: lines may have been missed: the log was rotated or replaced while it was not open, and a kubelet serves only its current file", t.feed.Name()))
	}
	t.progress.anyRead = true
	_, _ = t.feed.Write(line) // A feed never fails.
}

// cutTimestamp takes off the kubelet's timestamp. A line without one gets that of the line before.
func cutTimestamp(line []byte, before time.Time) (at time.Time, text []byte) {
	stamp, text, _ := bytes.Cut(line, []byte(" "))
	at, err := time.Parse(time.RFC3339Nano, string(stamp))
	if err != nil {
		return before, line
	}
	return at, text
}

// readLine returns a line with its newline. Of a line longer than maxLogLine, it keeps that much and the end.
func readLine(lines *bufio.Reader) ([]byte, error) {
	var long []byte
	for {
		piece, err := lines.ReadSlice('\n')
		if !errors.Is(err, bufio.ErrBufferFull) {
			if long == nil {
				return piece, err
			}
			return append(long, piece...), err
		}
		if len(long) < maxLogLine {
			long = append(long, piece...)
		}
	}
}
