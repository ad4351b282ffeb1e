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

// Piece is a part of a file, with the hits in it.
//
//	| headroom | text | unused |
type Piece struct {
	storage []byte
	size    int
	hits    clue.Hits
}

// NewPiece returns an empty piece that can hold size bytes.
func NewPiece(size int) *Piece { return &Piece{storage: make([]byte, headroom+size)} }

// Text returns the bytes that were read.
func (p *Piece) Text() []byte { return p.storage[headroom : headroom+p.size] }

// ReadPiece fills a piece and finds its clues. It may run beside other calls of it, and beside those that feed the Stream.
func (s *Stream) ReadPiece(piece *Piece, file io.ReaderAt, offset int64) (isLast bool, err error) {
	piece.size, err = file.ReadAt(piece.storage[headroom:], offset)
	s.prefetcher.Finder().FindAll(piece.Text(), &piece.hits)
	if errors.Is(err, io.EOF) {
		return true, nil
	}
	return err != nil, err
}

// SearchTwin finds the clues in a piece that another Stream has read. The twin shares its storage, so only one may be borrowed at a time.
func (s *Stream) SearchTwin(twin, piece *Piece) {
	twin.storage, twin.size = piece.storage, piece.size
	s.prefetcher.Finder().FindAll(twin.Text(), &twin.hits)
}

// Borrow says that a piece's text is fed next. Call [Stream.GiveBack] when it has been.
func (s *Stream) Borrow(piece *Piece) { s.buffer.offered = piece }

// GiveBack lets go of the piece, so that it can be filled again.
func (s *Stream) GiveBack() {
	s.buffer.offered = nil
	s.buffer.leavePiece()
}

func (s *Stream) startSearch() {
	b := &s.buffer
	if b.host != nil {
		s.prefetcher.StartWith(b.wholeLines(), &b.host.hits)
		return
	}
	s.prefetcher.Start(b.wholeLines(), b.current)
}

// canEnterPiece reports whether block is all of the offered piece, and the data fits in front of it.
func (b *buffer) canEnterPiece(block []byte) bool {
	piece := b.offered
	if piece == nil || piece.hits.End() == 0 || len(b.data) > headroom {
		return false
	}
	return len(block) == piece.size && &block[0] == &piece.Text()[0]
}

// enterPiece appends the offered piece's text to the data, by moving the data.
func (b *buffer) enterPiece() {
	b.host, b.offered = b.offered, nil
	b.home = b.data
	b.data = b.host.storage[headroom-len(b.home) : headroom+b.host.size]
	copy(b.data, b.home)
}

// leavePiece moves what is still needed back to the buffer's own storage.
func (b *buffer) leavePiece() {
	if b.host == nil {
		return
	}
	b.moveTo(b.home, max(0, b.oldHistory()))
	b.host, b.home = nil, nil
}
