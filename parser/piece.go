package parser

import "github.com/rbactriage/rbactriage/parser/internal/clue"

// Piece is a part of a stream that has been searched ahead of its turn. The search is most of the
// work on a log with few denials, so pieces let several cores share one. A Piece can be reused.
type Piece struct {
	text []byte
	hits clue.Hits
}

// Text returns the text that was searched.
func (p *Piece) Text() []byte { return p.text }

// Search fills piece from text, which may be cut anywhere and must not change until the piece is written.
// Once the Scanner's callbacks are set, any number of goroutines may call it, also while another writes.
// A piece of over 1 MiB gains nothing.
func (s *Scanner) Search(text []byte, piece *Piece) {
	piece.text = text
	s.stream.SearchPiece(text, &piece.hits)
}

// WritePiece gives the same result as a [Scanner.Write] of the text that this Scanner searched for the piece.
func (s *Scanner) WritePiece(piece *Piece) {
	s.stream.Expect(len(piece.text), &piece.hits)
	defer s.stream.Forget()
	_, _ = s.Write(piece.text) // Write never fails.
}
