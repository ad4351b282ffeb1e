package frame

import (
	"slices"

	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// This file is the only place where physical lines are put together. The code
// that gathers records moves through the input with currentLine, lineBefore and
// lineAfter, which keep to the lines of one writer.

// Line is a line as a program wrote it: out of its envelope, and in one piece again if the runtime split it.
type Line struct {
	Content []byte
	// Number is that of its first physical line, counting from 1.
	Number int
	// laterPieces are the numbers of its other physical lines.
	laterPieces []int
	// start and end are offsets in the buffer. Lines of other writers may lie between them.
	start, end int
	// tag may be empty on a line that was wrapped from a tagged one.
	tag tag
}

// lostRest ends a partial line whose next piece is out of reach, so that its last word is not taken for a whole value.
const lostRest = "…"

func (l *Line) placeAfter() place {
	last := l.Number
	if n := len(l.laterPieces); n > 0 {
		last = l.laterPieces[n-1]
	}
	return place{l.end, last + 1}
}

// currentLine returns the line that the buffer's current physical line is a piece of.
func (b *buffer) currentLine(input inputState) (Line, bool) {
	first, own := b.firstPiece(place{b.current, b.currentNumber})
	return b.assemble(first, own, input)
}

// lineAfter returns the writer's next line, past up to gap lines of others.
func (b *buffer) lineAfter(line *Line, gap int, input inputState) (Line, outlook) {
	at, own, found := b.nextPlace(line.tag, line.placeAfter(), gap)
	if found != present {
		return Line{}, found
	}
	next, ok := b.assemble(at, own, input)
	if !ok {
		return Line{}, awaited
	}
	return next, present
}

func (b *buffer) lineBefore(line Line) (Line, bool) {
	lastPiece, ok := b.previousPlace(place{line.start, line.Number}, farGap)
	if !ok {
		return Line{}, false
	}
	first, own := b.firstPiece(lastPiece)
	return b.assemble(first, own, ended)
}

// firstPiece walks back from a physical line over the partial ones that lead into it.
func (b *buffer) firstPiece(piece place) (place, tag) {
	own := tagOf(b.physicalLine(piece.start))
	for own.form == streamTag {
		previous, ok := b.previousPlace(piece, gapBeforePiece(b.data[piece.start:b.wholeEnd]))
		if !ok || !isPartial(b.physicalLine(previous.start)) {
			break
		}
		piece = previous
	}
	return piece, own
}

// gapBeforePiece is short for text that starts with a logger's header, which a later piece does only by chance.
func gapBeforePiece(raw []byte) int {
	if logtext.StartsRecord(textStart(raw)) {
		return nearGap
	}
	return farGap
}

// assemble joins a writer's pieces from a place on. It is not ok if the last one is yet to come.
func (b *buffer) assemble(at place, own tag, input inputState) (Line, bool) {
	raw := b.physicalLine(at.start)
	line := Line{Number: at.number, start: at.start, end: at.start + len(raw) + 1, tag: own}
	if own.form == podTag && own.isOn(raw) {
		raw = withoutPodTag(raw, own)
	}
	piece, partial := openEnvelope(raw)
	line.Content = slices.Clip(piece) // So that adding a second piece cannot write into the buffer.
	if !partial {
		return line, true
	}
	found := b.addLaterPieces(&line)
	if found == absent {
		line.Content = append(line.Content, lostRest...)
	}
	return line, found != awaited || input == ended
}

// addLaterPieces adds to a partial line, and reports on its last piece.
func (b *buffer) addLaterPieces(line *Line) outlook {
	skipped := 0
	for len(line.Content) < maxLine {
		at, _, found := b.nextPlace(line.tag, line.placeAfter(), farGap)
		if found != present {
			return found
		}
		skipped += at.start - line.end
		if skipped > maxLine {
			return absent
		}
		raw := b.physicalLine(at.start)
		piece, partial := openEnvelope(raw)
		line.Content = append(line.Content, piece...)
		line.laterPieces = append(line.laterPieces, at.number)
		line.end = at.start + len(raw) + 1
		if !partial {
			break
		}
	}
	return present
}
