package clue

import "bytes"

// Hits is what a search found in the whole lines of a piece of text. The zero value has none.
type Hits struct {
	// from and to bound the lines that were searched, and at holds the first hit of each. All are offsets in the piece.
	from, to int
	at       []int
}

// End returns the offset in the piece at which its last whole line ends, or 0 if it has no newline.
func (h *Hits) End() int { return h.to }

// FindAll searches a piece that may begin and end in the middle of a line. It leaves those two lines out.
func (f *Finder) FindAll(piece []byte, hits *Hits) {
	hits.at = hits.at[:0]
	hits.from = bytes.IndexByte(piece, '\n') + 1
	hits.to = 0
	if hits.from == 0 {
		return
	}
	hits.to = bytes.LastIndexByte(piece, '\n') + 1
	lines := piece[:hits.to]
	for hit := f.Next(lines, hits.from); hit >= 0; hit = f.Next(lines, nextLine(lines, hit)) {
		hits.at = append(hits.at, hit)
	}
}
