package frame

import (
	"bytes"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
	"github.com/rbactriage/rbactriage/parser/internal/jsontext"
)

// A table is CSV or tab-separated text whose first line names the columns. A row is read as the object that it stands for:
//
//	AuditId,User                    {"AuditId":"a1","User":"{\"username\":\"amy\"}"}
//	a1,"{""username"":""amy""}"
type table struct {
	// header collects the input's first line, until hasHeader.
	header    []byte
	hasHeader bool
	// columns is nil if that line names none.
	columns   [][]byte
	separator byte
}

const maxHeader = 16 << 10

// see is given the input from its start.
func (t *table) see(input []byte) {
	if t.hasHeader {
		return
	}
	input = input[:min(len(input), maxHeader-len(t.header))]
	piece, _, ended := bytes.Cut(input, newline)
	t.header = append(t.header, piece...)
	t.hasHeader = ended || len(t.header) == maxHeader
	if ended {
		t.readHeader(bytes.TrimSuffix(t.header, []byte{'\r'}))
	}
}

func (t *table) readHeader(header []byte) {
	t.separator = ','
	if separator := bytes.IndexAny(header, ",;\t"); separator >= 0 {
		t.separator = header[separator]
	}
	names, whole := t.cells(header)
	if !whole || len(names) < 2 {
		return
	}
	for _, name := range names {
		if len(name) > maxKey || ascii.HasPrefix(name, " ") || bytes.ContainsAny(name, `":=\`) {
			return
		}
	}
	t.columns = names
}

// asObject returns a row as JSON. A row that is cut off gives an object that is, without the cell at the cut if that is not quoted.
func (t *table) asObject(row []byte) (object []byte, whole bool) {
	cells, closed := t.cells(row)
	if len(cells) < 2 || len(cells) > len(t.columns) {
		return nil, false
	}
	whole = closed && len(cells) == len(t.columns)
	if closed && !whole {
		cells = cells[:len(cells)-1]
	}
	object = []byte{'{'}
	for i, cell := range cells {
		object = appendMember(object, t.columns[i], jsontext.AppendQuoted(nil, cell))
	}
	if !whole {
		return bytes.TrimSuffix(object, []byte{'"'}), false
	}
	return append(object, '}'), true
}

// cells splits a row. closed is false if it ends inside quotes.
func (t *table) cells(row []byte) (cells [][]byte, closed bool) {
	for {
		var cell []byte
		if ascii.HasPrefix(row, `"`) {
			cell, row, closed = quotedCell(row)
			if !closed {
				return append(cells, cell), false
			}
		}
		unquoted, rest, found := bytes.Cut(row, []byte{t.separator})
		cells = append(cells, append(cell, unquoted...))
		if !found {
			return cells, true
		}
		row = rest
	}
}

// quotedCell reads the cell that opens the text, in which a quote is doubled.
func quotedCell(text []byte) (cell, rest []byte, closed bool) {
	rest = text[1:]
	for {
		var piece []byte
		piece, rest, closed = bytes.Cut(rest, []byte{'"'})
		cell = append(cell, piece...)
		if !ascii.HasPrefix(rest, `"`) {
			return cell, rest, closed
		}
		cell = append(cell, '"')
		rest = rest[1:]
	}
}
