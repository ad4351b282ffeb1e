// Package frame cuts a stream of log text into records.
package frame

import (
	"bytes"
	"slices"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
)

// Row is the shape of one line of an outline.
type Row struct {
	// Indent is the key's column. In a list's item it lies after the dash.
	Indent int
	IsItem bool
	Key    []byte
}

// RowOf measures a line.
func RowOf(content []byte) Row {
	rest := bytes.TrimLeft(content, " \t")
	row := Row{Indent: len(content) - len(rest)}
	if rest, row.IsItem = bytes.CutPrefix(rest, []byte("- ")); row.IsItem {
		row.Indent += 2
	}
	for i, c := range rest[:min(len(rest), 80)] {
		if c == ':' && (i+1 == len(rest) || rest[i+1] == ' ') {
			row.Key = bytes.Trim(rest[:i], `"`)
		}
		if !ascii.IsAlnum(c) && !ascii.OneOf(c, `"./-_@`) {
			break
		}
	}
	return row
}

// KeyIs reports whether the row has one of these keys.
func (r Row) KeyIs(keys ...string) bool { return slices.Contains(keys, string(r.Key)) }
