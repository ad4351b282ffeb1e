package parser

import (
	"io"

	"github.com/rbactriage/rbactriage/parser/internal/clue"
	"github.com/rbactriage/rbactriage/parser/internal/frame"
)

// Piece is a part of a file that is read and searched ahead of its turn. That is most of the
// work on a log with few denials, so pieces let several cores share one. A Piece can be reused.
type Piece struct {
	text *frame.Piece
	// Denials and audit entries each have a stream, with its own clues.
	denialHits, auditHits clue.Hits
}

// NewPiece returns a Piece that holds size bytes. One of over 1 MiB is searched a second time as it is written.
func NewPiece(size int) *Piece { return &Piece{text: frame.NewPiece(size)} }

// Text returns the bytes that were read. They are valid until the piece is read into again.
func (p *Piece) Text() []byte { return p.text.Text() }

// ReadPiece fills piece from any offset in a file of UTF-8 text. It is the last if the file ends or fails in it.
// Once the Scanner's callbacks are set, any number of goroutines may call it, also while another writes.
func (s *Scanner) ReadPiece(piece *Piece, file io.ReaderAt, offset int64) (isLast bool, err error) {
	isLast, err = piece.text.Read(file, offset)
	s.stream.SearchPiece(piece.text, &piece.denialHits)
	if s.choosesAuditEntries() {
		s.audit.stream.SearchPiece(piece.text, &piece.auditHits)
	}
	return isLast, err
}

// WritePiece gives the same result as a [Scanner.Write] of the text that this Scanner read into the piece.
func (s *Scanner) WritePiece(piece *Piece) {
	s.stream.Borrow(piece.text, &piece.denialHits)
	defer s.stream.GiveBack()
	if s.choosesAuditEntries() {
		s.audit.stream.Borrow(piece.text, &piece.auditHits)
		defer s.audit.stream.GiveBack()
	}
	_, _ = s.Write(piece.Text()) // Write never fails.
}

func (s *Scanner) choosesAuditEntries() bool { return s.audit != nil && s.audit.stream != nil }
