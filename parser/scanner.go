package parser

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

const (
	// maxRecord is the longest line that is read in one piece.
	maxRecord = 4 << 20
	// history is how far back a denial's context may lie, and how far ahead.
	history = 32 << 10
	// feedSize keeps the block being searched in the processor's cache.
	feedSize = 1 << 20
)

// patience says whether more input may still change what has been written.
type patience int

const (
	expectMore patience = iota
	idle                // Report what is whole, and hold only what is cut off.
	atEnd
)

// Scanner finds denials in a stream of UTF-8 text. The result does not depend
// on how the stream is divided between calls to Write. It is not safe for concurrent use.
type Scanner struct {
	emit func(Denial)

	buf []byte
	// next is the first line not yet searched, line is its number, and whole ends the last complete line.
	next, line, whole int
	// consumed is the number of the last line that was part of a reported denial.
	consumed int
	// unsettled says that a message may open on the line at next, whether or not that line has a clue.
	unsettled bool
	longLine  int
	plain     plainBlock

	window    window
	unwrapper logtext.Unwrapper
	matcher   matcher
	context   contextReader
	scout     scout
	memo      memo
}

// NewScanner returns a Scanner that calls emit once for each denial in each log record, in order.
func NewScanner(emit func(Denial)) *Scanner {
	return &Scanner{emit: emit, line: 1}
}

// Write searches p. A denial in the last few lines is held until more lines,
// [Scanner.Flush] or [Scanner.Close] show where it ends. The error is always nil.
func (s *Scanner) Write(p []byte) (int, error) {
	s.memo.enabled = len(p) >= history
	for rest := p; len(rest) > 0; {
		block := rest[:min(len(rest), feedSize, maxRecord-(len(s.buf)-s.whole))]
		rest = rest[len(block):]
		s.discardHistory()
		s.buf = append(s.buf, block...)
		if last := bytes.LastIndexByte(block, '\n'); last >= 0 {
			s.whole = len(s.buf) - len(block) + last + 1
			s.scan(expectMore)
		} else if len(s.buf)-s.whole == maxRecord {
			s.cutLongLine()
		}
	}
	return len(p), nil
}

// Flush reports the denials that are held only because the next line might add to them. Call it when a live stream goes quiet.
func (s *Scanner) Flush() { s.scan(idle) }

// Close reads the last line, even without a newline. Its error names any limit that the input passed; all that was reported still stands.
func (s *Scanner) Close() error {
	if s.whole < len(s.buf) {
		s.buf = append(s.buf, '\n')
		s.whole = len(s.buf)
	}
	s.scan(atEnd)
	var errs []error
	if s.longLine > 0 {
		errs = append(errs, fmt.Errorf("line %d is longer than the limit of %d MiB and was read in pieces", s.longLine, maxRecord>>20))
	}
	if s.unwrapper.TooDeep {
		errs = append(errs, fmt.Errorf("a quote is escaped past the limit of %d backslashes", math.MaxUint16))
	}
	return errors.Join(errs...)
}

// Lines returns the number of lines read so far.
func (s *Scanner) Lines() int {
	return s.line - 1 + bytes.Count(s.buf[s.next:s.whole], newline)
}

var newline = []byte{'\n'}

func (s *Scanner) discardHistory() {
	if drop := s.next - history - 1; drop > history/4 {
		s.buf = s.buf[:copy(s.buf, s.buf[drop:])]
		s.next, s.whole = s.next-drop, s.whole-drop
	}
}

// cutLongLine reads the unfinished line up to a place that is clear of any denial.
func (s *Scanner) cutLongLine() {
	const margin = 2 * logtext.MaxValue
	cut := len(s.buf) - margin
	for at := cut; at > len(s.buf)-maxRecord/4; at -= margin {
		if hit, _ := clueFinder().next(s.buf[at-margin:at+margin], 0); hit < 0 {
			cut = at
			break
		}
	}
	rest := bytes.Clone(s.buf[cut:])
	s.buf = append(s.buf[:cut], '\n')
	s.whole = len(s.buf)
	s.scan(atEnd)
	s.line--
	s.consumed = s.line - 1
	if s.longLine == 0 {
		s.longLine = s.line
	}
	s.buf, s.next, s.whole = append(s.buf[:0], rest...), 0, 0
}

func (s *Scanner) scan(p patience) {
	s.scout.start(s.buf[:s.whole], s.next)
	defer s.scout.working.Wait()
	for {
		hit := s.next
		if !s.unsettled {
			hit = s.scout.next(s.buf[:s.whole], s.next)
		}
		if hit < 0 {
			s.advance(s.whole)
			return
		}
		s.advance(s.next + bytes.LastIndexByte(s.buf[s.next:hit], '\n') + 1)
		s.unsettled = false
		resume, ok := s.readCandidate(p)
		if !ok {
			s.unsettled = true
			return
		}
		s.advance(resume)
	}
}

func (s *Scanner) advance(to int) {
	s.line += bytes.Count(s.buf[s.next:to], newline)
	s.next = to
}

// readCandidate reports the denials around the line at s.next, and returns where
// the search goes on. It is not ok if it must wait for more input.
func (s *Scanner) readCandidate(p patience) (resume int, ok bool) {
	first, ok := s.lineAround(s.next, p)
	if !ok {
		return 0, false
	}
	if entries := exportEntries(first.content); entries != nil {
		for _, entry := range entries {
			s.readEntry(entry, first)
		}
		return first.end, true
	}
	switch found, ended := s.gatherDocument(first); {
	case found && !ended && p == expectMore:
		return 0, false
	case found:
		t, matches, _ := s.readWindow()
		s.report(&t, s.context.withOutline(&t, s.window.rows(), matches))
		s.consumed = s.window.last().number
		return s.window.last().end, true
	}
	return s.readLines(first, p)
}

// readLines widens the window for as long as a message runs into its end.
func (s *Scanner) readLines(first line, p patience) (resume int, ok bool) {
	const firstReach, maxReach = 2, 2048
	for reach := firstReach; ; reach *= 4 {
		exhausted := s.gatherLines(first, reach, reach > firstReach, p)
		if exhausted && p == expectMore && reach == firstReach {
			return 0, false
		}
		if denials, known := s.memo.lookUp(&s.window); known && first.number > s.consumed {
			s.memo.forget()
			for i := range denials {
				denials[i].Line, s.consumed = first.number, first.number
				s.emit(denials[i])
			}
			return first.end, true
		}
		t, matches, open := s.readWindow()
		if open >= 0 || first.number <= s.consumed {
			s.memo.forget()
		}
		if open >= 0 && !exhausted && reach < maxReach && len(s.window.raw) < 4*history {
			continue
		}
		// The last line may hold half an opening, so the search sees it again.
		resume = max(first.end, s.window.last().start)
		if open >= 0 && (!exhausted || p == expectMore || p == idle && !s.allWhole(matches, open)) {
			unsettled := s.window.lineAt(&t, open)
			if unsettled.start > first.start {
				matches, resume = s.window.before(&t, matches, unsettled.number), unsettled.start
				s.unsettled = true
			} else if exhausted {
				return 0, false
			}
		}
		s.report(&t, s.context.withRecord(&t, matches, s.isUnread))
		s.memo.store()
		return resume, true
	}
}

// allWhole reports whether there are messages from position open on, and none is cut off.
func (s *Scanner) allWhole(matches []match, open int) bool {
	found := false
	for i := range matches {
		if m := &matches[i]; m.end > open {
			// An unknown reason may be a known one whose second half is in the unfinished line.
			if found = true; m.Lacks(PartRequest) || m.Lacks(PartScope) || m.Kind == KindOther && s.whole < len(s.buf) {
				return false
			}
		}
	}
	return found
}

func (s *Scanner) readEntry(entry []byte, in line) {
	if hit, _ := clueFinder().next(entry, 0); hit < 0 {
		return
	}
	in.content = entry
	s.window.reset()
	s.window.add(in, logtext.LineBreak)
	s.consumed = in.number - 1
	t, matches, _ := s.readWindow()
	s.report(&t, s.context.withRecord(&t, matches, s.isUnread))
}

func (s *Scanner) readWindow() (t logtext.Text, matches []match, open int) {
	s.window.text = s.unwrapper.Unwrap(s.window.raw)
	matches, open = s.matcher.read(&s.window.text, clueFinder().familiesIn(s.unwrapper.Bytes()))
	return s.window.text, matches, open
}

// report emits the matches that no earlier window covered, each once for its record.
func (s *Scanner) report(t *logtext.Text, matches []match) {
	var seen map[string]bool
	alreadyRead := s.consumed
	for i := range matches {
		m := &matches[i]
		first, opening := s.window.lineAt(t, m.start), s.window.lineAt(t, m.opening)
		if opening.number <= alreadyRead {
			continue
		}
		if len(matches) > 1 {
			if seen == nil || first.number > s.consumed {
				seen = map[string]bool{}
			}
			key := string(m.appendKey(nil)) + m.Name
			if m.Kind == KindUnauthenticated && len(seen) > 0 || seen[key] {
				continue
			}
			seen[key] = true
		}
		s.consumed = max(s.consumed, s.window.lineAt(t, m.end).number)
		m.Line = first.number
		if m.Kind != KindRBAC {
			m.takeDescribedObject(opening.content, s.upwardsFrom(opening))
			m.settle()
		}
		// Denials from the memo share their slices, so an append by the caller must copy.
		m.Missing, m.Assumed, m.Assumptions = slices.Clip(m.Missing), slices.Clip(m.Assumed), slices.Clip(m.Assumptions)
		s.memo.record(&m.Denial)
		s.emit(m.Denial)
	}
}

func (s *Scanner) isUnread(pos int) bool {
	return s.window.lineAt(&s.window.text, pos).number > s.consumed
}

func (s *Scanner) upwardsFrom(first *line) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		l, ok := *first, true
		for ok && yield(l.content) {
			l, ok = s.lineBefore(l)
		}
	}
}
