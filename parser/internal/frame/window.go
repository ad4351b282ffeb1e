package frame

import "github.com/rbactriage/rbactriage/parser/internal/logtext"

// A window is the record for text that has no structure to go by. A terminal
// may have wrapped a message anywhere, so only the Reader can tell where it ends:
//
//  1. Gather the line with the clue, the lines that may lead into it, and two after it.
//  2. While a message runs into the end of the window, gather four times as many after it.
//  3. If one still does, leave it for a window of its own, or wait for more input.
//  4. Report the rest.
//
// Most logs start every line with a header, and then the window is one line.

const (
	// reachBack is how many lines may lead into the one with the clue.
	reachBack = 8
	// firstReach and maxReach count the lines after it.
	firstReach = 2
	maxReach   = 2048
	// maxWindow is the size in bytes at which a window stops growing.
	maxWindow = 4 * history
)

// readWindow reports the window around the candidate line, and returns where
// the search goes on. It is not ok if it must wait for more input.
func (s *Stream) readWindow(candidate Line, input inputState) (resume int, ok bool) {
	reach := firstReach
	ranOut := s.gatherWindow(candidate, reach, input)
	if ranOut && input == flowing {
		return 0, false
	}
	unsettled := s.reader.Search(&s.record)
	for unsettled >= 0 && !ranOut && s.mayWiden(reach) {
		reach *= 4
		ranOut = s.gatherWindow(candidate, reach, input)
		unsettled = s.reader.Search(&s.record)
	}

	// The last line may hold half a clue, so the search sees it again.
	resume = max(candidate.end, s.record.lastLine().start)
	if unsettled >= 0 && s.mayGoOn(unsettled, ranOut, input) {
		line := s.record.LineAt(unsettled)
		switch {
		case line.start > candidate.start:
			s.reader.Postpone(&s.record, line.Number)
			s.revisit = true
			resume = line.start
		case ranOut:
			return 0, false
		}
	}
	s.reader.Report(&s.record)
	return resume, true
}

func (s *Stream) mayWiden(reach int) bool { return reach < maxReach && len(s.record.raw) < maxWindow }

// mayGoOn reports whether lines that are not in the window are to be expected to add to an unsettled message.
func (s *Stream) mayGoOn(unsettled int, ranOut bool, input inputState) bool {
	switch {
	case !ranOut, input == flowing:
		return true
	case input == idle:
		midLine := s.buffer.unfinishedLen() > 0
		return !s.reader.AllWhole(unsettled, midLine)
	}
	return false
}

// gatherWindow fills the record, and reports whether the input ran out before reach lines after the candidate.
func (s *Stream) gatherWindow(candidate Line, reach int, input inputState) (ranOut bool) {
	s.record.reset(Window)
	s.addWithLeadIn(candidate, reachBack)

	// A wider window passes headers, since a collector may put one on each line of a list.
	passHeaders := reach > firstReach
	line := candidate
	for added := 0; added < reach && line.end-candidate.end < maxWindow; added++ {
		next, ok := s.buffer.lineAfter(line, input)
		if !ok {
			return true
		}
		switch {
		case !logtext.StartsRecord(next.Content):
			s.record.add(next, logtext.LineBreak)
		case passHeaders:
			s.record.add(next, logtext.RecordEnd)
		default:
			s.record.seal()
			return false
		}
		line = next
	}
	return false
}

// addWithLeadIn adds a line, after up to limit lines that it may be the continuation of.
func (s *Stream) addWithLeadIn(line Line, limit int) {
	if limit > 0 && s.mayContinueAnother(line) {
		above, ok := s.buffer.lineBefore(line)
		// No terminal wraps at such a width.
		if ok && len(above.Content) <= logtext.MaxValue {
			s.addWithLeadIn(above, limit-1)
		}
	}
	s.record.add(line, logtext.LineBreak)
}

func (s *Stream) mayContinueAnother(line Line) bool {
	return line.Number > s.record.lastReported && !logtext.StartsRecord(line.Content)
}
