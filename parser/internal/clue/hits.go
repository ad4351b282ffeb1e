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
	hits.at = f.appendHits(hits.at, piece[:hits.to], hits.from)
}

// appendHits appends the first hit of each line from an offset on. lines must end in a newline.
func (f *Finder) appendHits(hits []int, lines []byte, from int) []int {
	var list gramList
	lastBatch := len(lines) - sieveMargin - batchLen
	for from+spanLen < len(lines) && lastBatch >= sieveMargin+stride {
		if from < sieveMargin {
			end := nextLine(lines, from)
			hits = f.appendUnsieved(hits, lines[:end], from)
			from = end
			continue
		}
		// The last batch overlaps the one before. It keeps to the stride, or a key could fall between them.
		overlap := max(0, from-lastBatch+stride-1) / stride * stride
		start := from - overlap - sieveMargin
		for _, offset := range f.sieve.sift((*batch)(lines[start:]), &list) {
			at := start + int(offset)
			if at >= from && f.HitsAt(lines, at) {
				hits = append(hits, at)
				from = nextLine(lines, at)
			}
		}
		from = max(from, start+sieveMargin+batchLen)
	}
	return f.appendUnsieved(hits, lines, from)
}

// appendUnsieved is appendHits for the edges of a text, where a batch has no room.
func (f *Finder) appendUnsieved(hits []int, lines []byte, from int) []int {
	for hit := f.Next(lines, from); hit >= 0; hit = f.Next(lines, nextLine(lines, hit)) {
		hits = append(hits, hit)
	}
	return hits
}
