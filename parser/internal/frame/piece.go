package frame

import (
	"errors"
	"io"

	"github.com/rbactriage/rbactriage/parser/internal/clue"
)

// Whether a line has a clue depends on that line alone, so the pieces of a file
// can be searched in any order. All that depends on other lines is still done
// in order, by Feed, which only looks the hits up where it would have searched.
//
// Nor is a piece copied to the buffer. The buffer, which is far smaller, moves
// in front of the piece, and takes what it still needs away again afterwards.

// headroom holds the history, and an unfinished line or a waiting record of the same size.
const headroom = 2 * history

// Piece is a part of a file.
//
//	| headroom | text | unused |
type Piece struct {
	storage []byte
	size    int
	// guest is the buffer whose data is in the headroom, if any.
	guest *buffer
}

// NewPiece returns an empty piece that can hold size bytes.
func NewPiece(size int) *Piece { return &Piece{storage: make([]byte, headroom+size)} }

// Text returns the bytes that were read.
func (p *Piece) Text() []byte { return p.storage[headroom : headroom+p.size] }

// Read fills the piece. It is the last if the file ends or fails in it.
func (p *Piece) Read(file io.ReaderAt, offset int64) (isLast bool, err error) {
	p.size, err = file.ReadAt(p.storage[headroom:], offset)
	if errors.Is(err, io.EOF) {
		return true, nil
	}
	return err != nil, err
}

// loan is a piece that a buffer may use, with the hits in it. The zero value is none.
type loan struct {
	piece *Piece
	hits  *clue.Hits
	// home is the buffer's own storage, while its data is in the piece.
	home []byte
}

// SearchPiece finds the clues in a piece. It may run beside other calls of it, and beside those that feed the Stream.
func (s *Stream) SearchPiece(piece *Piece, hits *clue.Hits) {
	s.prefetcher.Finder().FindAll(piece.Text(), hits)
}

// Borrow says that a piece's text is fed next. Call [Stream.GiveBack] when it has been.
// Several Streams may borrow one piece, if they are fed one after the other.
func (s *Stream) Borrow(piece *Piece, hits *clue.Hits) {
	s.buffer.loan = loan{piece: piece, hits: hits}
}

// GiveBack lets go of the piece, so that it can be filled again.
func (s *Stream) GiveBack() {
	s.buffer.leavePiece()
	s.buffer.loan = loan{}
}

func (s *Stream) startSearch() {
	b := &s.buffer
	if b.isInPiece() {
		s.prefetcher.StartWith(b.wholeLines(), b.loan.hits)
		return
	}
	s.prefetcher.Start(b.wholeLines(), b.current)
}

func (b *buffer) isInPiece() bool { return b.loan.piece != nil && b.loan.piece.guest == b }

// canEnterPiece reports whether block is all of the borrowed piece, and the data fits in front of it.
// A piece without a newline is copied, since the line may have to be cut.
func (b *buffer) canEnterPiece(block []byte) bool {
	piece := b.loan.piece
	if piece == nil || b.loan.hits.End() == 0 || len(b.data) > headroom {
		return false
	}
	return len(block) == piece.size && &block[0] == &piece.Text()[0]
}

// enterPiece appends the borrowed piece's text to the data, by moving the data.
func (b *buffer) enterPiece() {
	piece := b.loan.piece
	if piece.guest != nil {
		piece.guest.leavePiece()
	}
	piece.guest = b
	b.loan.home = b.data
	b.data = piece.storage[headroom-len(b.data) : headroom+piece.size]
	copy(b.data, b.loan.home)
}

// leavePiece moves what is still needed back to the buffer's own storage.
func (b *buffer) leavePiece() {
	if !b.isInPiece() {
		return
	}
	b.moveTo(b.loan.home, max(0, b.oldHistory()))
	b.loan.piece.guest = nil
}
