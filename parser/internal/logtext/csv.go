package logtext

import (
	"bytes"
	"slices"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
)

// undoDoubledQuotes rewrites CSV's "" as a backslash escape, one level deeper.
func undoDoubledQuotes(raw []byte) []byte {
	const doubled, doubledOverBreak = `""`, "\"\n\""
	if !hasDoubledQuotes(raw) {
		return raw
	}
	out := make([]byte, 0, len(raw)+len(raw)/8)
	for len(raw) > 0 {
		read := 1
		switch {
		case raw[0] == '\\':
			out = append(out, `\\`...)
		case ascii.HasPrefix(raw, doubled):
			out = append(out, `\"`...)
			read = len(doubled)
		case ascii.HasPrefix(raw, doubledOverBreak):
			// Any backslashes before the pair belong to the quote, and move to the next line with it.
			backslashesStart := len(bytes.TrimRight(out, `\`))
			out = slices.Insert(out, backslashesStart, LineBreak)
			out = append(out, `\"`...)
			read = len(doubledOverBreak)
		default:
			out = append(out, raw[0])
		}
		raw = raw[read:]
	}
	return out
}

// hasDoubledQuotes looks for "" that opens a word, which no other format writes.
func hasDoubledQuotes(raw []byte) bool {
	for from := 0; ; {
		offset := bytes.Index(raw[from:], []byte(`""`))
		if offset < 0 {
			return false
		}
		pair := from + offset
		from = pair + 2
		if opensWord(raw[:pair], raw[from:]) {
			return true
		}
	}
}

func opensWord(before, after []byte) bool {
	before = bytes.TrimRight(before, `\`)
	if len(before) == 0 || len(after) == 0 {
		return false
	}
	startsWord := ascii.IsAlnum(after[0]) || after[0] == '/'
	return startsWord && ascii.OneOf(before[len(before)-1], " {\n")
}
