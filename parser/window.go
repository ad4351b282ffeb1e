package parser

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// line is a log line, put together again if the container runtime split it.
type line struct {
	content []byte
	// start and end are offsets in the Scanner's buffer. number counts physical lines, of which this has pieces.
	start, end, number, pieces int
}

// window is the run of lines that is read as one text.
type window struct {
	raw   []byte
	lines []line
	text  logtext.Text
	// breaks are the positions in text where each line but the last ends.
	breaks []int
}

func (w *window) reset() { w.raw, w.lines, w.breaks = w.raw[:0], w.lines[:0], w.breaks[:0] }

func (w *window) last() *line { return &w.lines[len(w.lines)-1] }

// add appends a line's content, after the given mark.
func (w *window) add(l line, mark byte) {
	content := logtext.WithoutColour(l.content)
	from, to := logtext.ContentBounds(content)
	indented := from > 1 && len(bytes.TrimLeft(content[:from], " ")) == 0
	content = content[from:to]
	if len(w.lines) > 0 {
		content = w.addBreak(mark, content, indented)
	}
	w.lines = append(w.lines, l)
	start := len(w.raw)
	w.raw = append(w.raw, content...)
	if bytes.IndexByte(content, logtext.RecordEnd) >= 0 {
		w.raw = append(w.raw[:start], bytes.ReplaceAll(content, []byte{logtext.RecordEnd}, []byte{' '})...)
	}
}

// addBreak ends the last line. An escape that the break would split moves to the next line whole.
func (w *window) addBreak(mark byte, next []byte, indented bool) []byte {
	if mark != logtext.LineBreak {
		w.raw = append(w.raw, mark)
		return next
	}
	if indented && isYAMLContinuation(w.raw, next) {
		w.raw = append(w.raw[:len(w.raw)-1], mark)
		return bytes.TrimPrefix(next, []byte(`\ `))
	}
	w.raw = slices.Insert(w.raw, unfinishedEscape(w.raw), mark)
	return next
}

// isYAMLContinuation recognises the lone backslash with which a double-quoted YAML scalar folds.
func isYAMLContinuation(before, next []byte) bool {
	return ascii.HasSuffix(before, `\`) && !ascii.HasSuffix(before, `\\`) &&
		!ascii.HasPrefix(next, `"`) && !ascii.HasPrefix(next, `\\`) && !ascii.HasPrefix(next, "u00")
}

// unfinishedEscape returns where an escape, entity or doubled quote that may go on in the next line starts, or len(b).
func unfinishedEscape(b []byte) int {
	i := len(b)
	for i > 0 && i > len(b)-5 && (ascii.IsAlnum(b[i-1]) || b[i-1] == '#') {
		i--
	}
	switch {
	case i > 0 && b[i-1] == '&':
		return len(bytes.TrimRight(b[:i-1], `\`))
	case i > 0 && b[i-1] == '\\' && (i == len(b) || b[i] == 'u' && len(b)-i < 5):
		return len(bytes.TrimRight(b[:i], `\`))
	}
	return len(b)
}

// indexAt returns the index of the line that holds a position of the window's text.
func (w *window) indexAt(t *logtext.Text, pos int) int {
	if len(w.lines) == 1 {
		return 0
	}
	if len(w.breaks) == 0 {
		for i := 0; ; i++ {
			n := strings.IndexAny(t.Plain[i:], "\n\f")
			if n < 0 {
				break
			}
			i += n
			w.breaks = append(w.breaks, i)
		}
	}
	return min(sort.SearchInts(w.breaks, pos), len(w.lines)-1)
}

func (w *window) lineAt(t *logtext.Text, pos int) *line { return &w.lines[w.indexAt(t, pos)] }

// before returns the matches that open before a line.
func (w *window) before(t *logtext.Text, matches []match, number int) []match {
	return slices.DeleteFunc(matches, func(m match) bool { return w.lineAt(t, m.opening).number >= number })
}

// gatherLines fills the window with first, the lines that may lead into it, and
// up to reach lines after it. It reports whether the input ran out.
func (s *Scanner) gatherLines(first line, reach int, acrossRecords bool, p patience) (exhausted bool) {
	const reachBack = 8
	var earlier [reachBack]line
	n := 0
	var ok bool
	for l := first; n < reachBack && l.number > s.consumed && !logtext.StartsRecord(l.content); n++ {
		if l, ok = s.lineBefore(l); !ok || len(l.content) > logtext.MaxValue {
			break
		}
		earlier[n] = l
	}
	s.window.reset()
	for n--; n >= 0; n-- {
		s.window.add(earlier[n], logtext.LineBreak)
	}
	s.window.add(first, logtext.LineBreak)
	for l := first; reach > 0 && l.end-first.end < 4*history; reach-- {
		if l, ok = s.lineAfter(l, p); !ok {
			return true
		}
		switch {
		case !logtext.StartsRecord(l.content):
			s.window.add(l, logtext.LineBreak)
		case acrossRecords:
			s.window.add(l, logtext.RecordEnd)
		default:
			s.window.raw = append(s.window.raw, logtext.RecordEnd)
			return false
		}
	}
	return false
}

// lineAround returns the line that has a piece at offset, which must be s.next.
func (s *Scanner) lineAround(offset int, p patience) (line, bool) {
	start, earlierPieces := s.firstPiece(offset)
	return s.lineFrom(start, s.line-earlierPieces, p)
}

func (s *Scanner) lineAfter(l line, p patience) (line, bool) {
	return s.lineFrom(l.end, l.number+l.pieces, p)
}

func (s *Scanner) lineBefore(l line) (line, bool) {
	last, ok := s.physicalBefore(l.start)
	if !ok {
		return line{}, false
	}
	start, earlierPieces := s.firstPiece(last)
	return s.lineFrom(start, l.number-1-earlierPieces, atEnd)
}

// physicalBefore returns the start of the line that ends at offset, if it lies within the history.
func (s *Scanner) physicalBefore(offset int) (int, bool) {
	floor := max(0, s.next-history-1)
	if offset <= floor {
		return 0, false
	}
	n := bytes.LastIndexByte(s.buf[floor:offset-1], '\n')
	return floor + n + 1, n >= 0 || s.next <= history
}

func (s *Scanner) firstPiece(offset int) (start, earlierPieces int) {
	for inContainerFormat(s.buf[offset:]) {
		previous, ok := s.physicalBefore(offset)
		if !ok {
			break
		}
		if _, partial := containerPayload(s.buf[previous : offset-1]); !partial {
			break
		}
		offset = previous
		earlierPieces++
	}
	return offset, earlierPieces
}

func (s *Scanner) lineFrom(start, number int, p patience) (line, bool) {
	l := line{start: start, end: start, number: number}
	for l.end < s.whole && len(l.content) < maxRecord {
		n := bytes.IndexByte(s.buf[l.end:s.whole], '\n')
		piece, partial := containerPayload(s.buf[l.end : l.end+n])
		if l.end += n + 1; l.pieces == 0 {
			l.content = piece[:len(piece):len(piece)]
		} else {
			l.content = append(l.content, piece...)
		}
		if l.pieces++; !partial {
			return l, true
		}
	}
	return l, l.pieces > 0 && (p == atEnd || l.end < s.whole)
}
