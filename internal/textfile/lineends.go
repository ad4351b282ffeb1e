package textfile

import (
	"bytes"

	"golang.org/x/text/transform"
)

// WithLF turns every CR and CRLF into LF.
func WithLF(text string) string {
	converted, _, _ := transform.String(&lineEnds{}, text) // lineEnds accepts any bytes.
	return converted
}

// endsLinesWithCR reports whether CR is the only line end in head. Beside LF, a CR is part of a line, as in a progress bar.
func endsLinesWithCR(head []byte) bool {
	head = bytes.TrimSuffix(head, []byte("\r")) // Its LF may come next.
	return bytes.Contains(head, []byte("\r")) && !bytes.Contains(head, []byte("\n"))
}

// lineEnds turns CR and CRLF into LF. It ends a line at the CR, without waiting to see whether an LF follows.
type lineEnds struct{ afterCR bool }

func (l *lineEnds) Reset() { l.afterCR = false }

func (l *lineEnds) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	for i, c := range src {
		if written == len(dst) {
			return written, i, transform.ErrShortDst
		}
		completesCRLF := c == '\n' && l.afterCR
		l.afterCR = c == '\r'
		if completesCRLF {
			continue
		}
		if c == '\r' {
			c = '\n'
		}
		dst[written] = c
		written++
	}
	return written, len(src), nil
}
