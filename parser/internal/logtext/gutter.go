package logtext

import (
	"bytes"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
)

// colourCodeLength measures the terminal sequence that follows an escape character.
func colourCodeLength(b []byte) int {
	if len(b) == 0 || b[0] != '[' {
		return 0
	}
	for i := 1; i < len(b) && b[i] >= ' '; i++ {
		if b[i] >= '@' {
			return i + 1
		}
	}
	return 0
}

// withoutColour removes a terminal's colour codes from a line.
func withoutColour(line []byte) []byte {
	if bytes.IndexByte(line, ascii.Escape) < 0 {
		return line
	}
	var plain []byte
	for {
		before, after, found := bytes.Cut(line, []byte{ascii.Escape})
		if plain = append(plain, before...); !found {
			return plain
		}
		line = after[colourCodeLength(after):]
	}
}

// Marks that are also ordinary characters count as a gutter only beside a space.
var (
	borders      = []string{"│", "┃", "║", "╷", "╵", "\u00a0", "\ufeff"}
	leadingMarks = []string{"> ", ">> ", "| ", "// ", "# "}
)

// contentBounds locates a line's content between indentation, quote marks, comment marks and box borders.
func contentBounds(line []byte) (from, to int) {
	to = len(line)
	for from < to {
		n := gutterAt(line[from:to])
		if n == 0 {
			break
		}
		from += n
	}
	for from < to {
		n := gutterBefore(line[from:to])
		if n == 0 {
			break
		}
		to -= n
	}
	return from, to
}

func gutterAt(b []byte) int {
	switch {
	case b[0] == ' ' || b[0] == '\t':
		return 1
	case ascii.IsAlnum(b[0]):
		return timestampInMidRecord(b)
	}
	for _, marks := range [][]string{borders, leadingMarks} {
		for _, mark := range marks {
			if ascii.HasPrefix(b, mark) {
				return len(mark)
			}
		}
	}
	return 0
}

// timestampInMidRecord measures the time that CI systems put before every line, where what follows it reads like the rest of a record.
func timestampInMidRecord(b []byte) int {
	if StartsWithDate(b) {
		if n := bytes.IndexByte(b, ' ') + 1; n > 0 && n < len(b) && b[n-2] == 'Z' &&
			(ascii.HasPrefix(b[n:], "│") || (ascii.IsLower(b[n]) || b[n] == '"') && !StartsRecord(b[n:]) && bytes.IndexByte(b[:n], '\t') < 0) {
			return n
		}
	}
	return 0
}

func gutterBefore(b []byte) int {
	switch last := b[len(b)-1]; {
	case last == ' ' || last == '\t' || last == '\r' || ascii.HasSuffix(b, " |"):
		return 1
	case last < 0x80:
		return 0
	}
	for _, border := range borders {
		if ascii.HasSuffix(b, border) {
			return len(border)
		}
	}
	return 0
}

// hasShape compares the start of b with a shape in which 9 stands for any digit.
func hasShape(b []byte, shape string) bool {
	if len(b) < len(shape) {
		return false
	}
	for i := range len(shape) {
		if b[i] != shape[i] && (shape[i] != '9' || !ascii.IsDigit(b[i])) {
			return false
		}
	}
	return true
}

// StartsWithDate reports whether b begins like a time in RFC 3339.
func StartsWithDate(b []byte) bool { return hasShape(b, "9999-99-99T99:") }

var recordHeaders = []string{
	"9999-99-99T99:", "9999-99-99 99:", "9999/99/99 99:", "99:99:99", "[9999-99-99", "[pod/",
	`{"`, "time=", "ts=", "level=", "Error from server",
}

// StartsRecord recognises the headers of common loggers. Such a line never continues the one before it.
func StartsRecord(line []byte) bool {
	if len(line) > 12 && (ascii.OneOf(line[0], "IWEF") && hasShape(line[1:], "9999 99:") || hasShape(line[3:], " 99 99:99")) {
		return true // klog or syslog
	}
	for _, header := range recordHeaders {
		if hasShape(line, header) {
			return timestampInMidRecord(line) == 0
		}
	}
	return false
}
