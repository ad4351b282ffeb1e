package logtext

import (
	"bytes"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
)

// colourCodeLength measures the terminal sequence that follows an escape character.
func colourCodeLength(b []byte) int {
	if !ascii.HasPrefix(b, "[") {
		return 0
	}
	for i := 1; i < len(b) && b[i] >= ' '; i++ {
		isFinalByte := b[i] >= '@'
		if isFinalByte {
			return i + 1
		}
	}
	return 0
}

func withoutColour(line []byte) []byte {
	if bytes.IndexByte(line, ascii.Escape) < 0 {
		return line
	}
	var plain []byte
	for {
		before, after, found := bytes.Cut(line, []byte{ascii.Escape})
		plain = append(plain, before...)
		if !found {
			return plain
		}
		line = after[colourCodeLength(after):]
	}
}
