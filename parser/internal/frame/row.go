package frame

import (
	"bytes"
	"slices"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
)

// maxKey bounds the search for a key's colon.
const maxKey = 80

// Row is the shape of one line of an outline.
type Row struct {
	// Indent is the key's column. In a list's item it lies after the dash.
	Indent int
	IsItem bool
	// Key is nil if the line has none.
	Key []byte
}

// RowOf measures a line.
func RowOf(content []byte) Row {
	const dash = "- "
	rest := bytes.TrimLeft(content, " \t")
	isItem := ascii.HasPrefix(rest, dash)
	if isItem {
		rest = rest[len(dash):]
	}
	return Row{Indent: len(content) - len(rest), IsItem: isItem, Key: leadingKey(rest)}
}

func leadingKey(b []byte) []byte {
	for i, c := range b[:min(len(b), maxKey)] {
		if ascii.IsAlnum(c) || ascii.OneOf(c, `"./-_@`) {
			continue
		}
		if c == ' ' && i > 0 && b[i-1] == '"' && ascii.HasPrefix(b[i:], " : ") {
			return bytes.Trim(b[:i], `"`) // Java's indented JSON.
		}
		endsWord := i+1 == len(b) || b[i+1] == ' '
		if c == ':' && endsWord {
			return bytes.Trim(b[:i], `"`)
		}
		break
	}
	return nil
}

// KeyIs reports whether the row has one of these keys.
func (r Row) KeyIs(keys ...string) bool { return slices.Contains(keys, string(r.Key)) }
