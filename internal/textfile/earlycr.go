package textfile

import (
	"bytes"
	"io"
)

// earlyCRs is for text whose first bytes do not show its line ends, as when it comes one line at a time.
// Until the first LF, each CR ends a line. A live source could otherwise wait for ever for an LF.
type earlyCRs struct{ afterCR, sawLF bool }

// convert leaves piece as it is, and returns text that is no longer.
func (e *earlyCRs) convert(piece []byte) []byte {
	if e.sawLF || len(piece) == 0 {
		return piece
	}
	early, rest, sawLF := bytes.Cut(piece, []byte("\n"))
	e.sawLF = sawLF
	if len(early) > 0 {
		e.afterCR = early[len(early)-1] == '\r'
	}
	if !e.afterCR && bytes.IndexByte(early, '\r') < 0 {
		return piece
	}
	converted := bytes.ReplaceAll(early, []byte("\r"), []byte("\n"))
	if sawLF && !e.afterCR {
		converted = append(converted, '\n')
	}
	return append(converted, rest...)
}

func hasLF(text []byte) bool { return bytes.IndexByte(text, '\n') >= 0 }

// hasEarlyCR reports whether [earlyCRs] would split the first line of a file that starts with head.
func hasEarlyCR(head []byte) bool {
	firstLine, _, _ := bytes.Cut(head, []byte("\n"))
	return len(firstLine) >= maxHead && endsLinesWithCR(firstLine)
}

type earlyCRReader struct {
	earlyCRs
	in io.Reader
}

func (r *earlyCRReader) Read(p []byte) (int, error) {
	n, err := r.in.Read(p)
	if r.sawLF {
		return n, err
	}
	return copy(p, r.convert(p[:n])), err
}

type earlyCRWriter struct {
	earlyCRs
	out io.Writer
}

func (w *earlyCRWriter) Write(piece []byte) (int, error) {
	_, err := w.out.Write(w.convert(piece))
	return len(piece), err
}
