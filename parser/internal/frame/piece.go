package frame

import "github.com/rbactriage/rbactriage/parser/internal/clue"

// Whether a line has a clue depends on that line alone, so the pieces of a file
// can be searched in any order. All that depends on other lines is still done
// in order, by Feed, which only looks the hits up where it would have searched.

// SearchPiece finds the clues in a piece of the input. It may run beside other calls of it, and beside those that feed the Stream.
func (s *Stream) SearchPiece(piece []byte, hits *clue.Hits) {
	s.prefetcher.Finder().FindAll(piece, hits)
}

// Expect gives the hits of the piece of a given size that is fed next. Call [Stream.Forget] when it has been.
func (s *Stream) Expect(size int, hits *clue.Hits) {
	b := &s.buffer
	// A line that is cut moves the offsets.
	mayCutLine := b.unfinishedLen()+size >= maxLine
	if mayCutLine || hits.End() == 0 {
		return
	}
	b.known = hits
	b.knownEnd = b.discarded + int64(len(b.data)+hits.End())
}

// Forget lets go of the hits that [Stream.Expect] was given.
func (s *Stream) Forget() { s.buffer.known = nil }

func (s *Stream) startSearch() {
	b := &s.buffer
	if b.known != nil && b.knownEnd == b.discarded+int64(b.wholeEnd) {
		s.prefetcher.StartWith(b.wholeLines(), b.known)
		return
	}
	s.prefetcher.Start(b.wholeLines(), b.current)
}
