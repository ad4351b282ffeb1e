package frame

import "slices"

// This file is the only place where physical lines are put together, and the
// only one that says which line comes before or after another. The code that
// gathers records moves through the input with currentLine, lineBefore and lineAfter.

// Line is a line as a program wrote it: out of its envelope, and in one piece again if the runtime split it.
type Line struct {
	Content []byte
	// Number is that of its first physical line, counting from 1.
	Number int
	// pieces counts its physical lines, which lie between the offsets start and end of the buffer.
	pieces, start, end int
}

// currentLine returns the line that the buffer's current physical line is a piece of.
func (b *buffer) currentLine(input inputState) (Line, bool) {
	start, earlierPieces := b.firstPiece(b.current)
	return b.assemble(start, b.currentNumber-earlierPieces, input)
}

func (b *buffer) lineAfter(line Line, input inputState) (Line, bool) {
	return b.assemble(line.end, line.Number+line.pieces, input)
}

func (b *buffer) lineBefore(line Line) (Line, bool) {
	lastPiece, ok := b.physicalStartBefore(line.start)
	if !ok {
		return Line{}, false
	}
	start, earlierPieces := b.firstPiece(lastPiece)
	return b.assemble(start, line.Number-1-earlierPieces, ended)
}

// firstPiece walks back from a physical line over the partial ones that lead into it.
func (b *buffer) firstPiece(piece int) (start, earlierPieces int) {
	for mayBePiece(b.data[piece:]) {
		previous, ok := b.physicalStartBefore(piece)
		if !ok {
			break
		}
		_, partial := openEnvelope(b.data[previous : piece-1])
		if !partial {
			break
		}
		piece = previous
		earlierPieces++
	}
	return piece, earlierPieces
}

// assemble joins the pieces from an offset on. It is not ok if there is none, or if the last one is yet to come.
func (b *buffer) assemble(start, number int, input inputState) (Line, bool) {
	line := Line{Number: number, start: start, end: start}
	for line.end < b.wholeEnd && len(line.Content) < maxLine {
		physical := b.physicalLine(line.end)
		piece, partial := openEnvelope(physical)
		if line.pieces == 0 {
			line.Content = slices.Clip(piece) // So that adding a second piece cannot write into the buffer.
		} else {
			line.Content = append(line.Content, piece...)
		}
		line.pieces++
		line.end += len(physical) + 1
		if !partial {
			return line, true
		}
	}
	if line.pieces == 0 {
		return line, false
	}
	tooLong := line.end < b.wholeEnd
	return line, tooLong || input == ended
}
