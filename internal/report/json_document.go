package report

import (
	"bytes"
	"encoding/json"
	"strings"
)

// document writes a JSON object as encoding/json would, but holds only one item of a list at a time.
type document struct {
	out Writer
	// indent is empty for a document of one line.
	indent    string
	hasFields bool

	encoder *json.Encoder
	encoded bytes.Buffer
}

func startDocument(out Writer, indent string) *document {
	d := &document{out: out, indent: indent}
	d.encoder = json.NewEncoder(&d.encoded)
	d.encoder.SetEscapeHTML(false)
	put(out, "{")
	return d
}

func (d *document) field(name string, value any) {
	d.key(name)
	d.value(value, 1)
}

func listField[T any](d *document, name string, items []T) {
	d.key(name)
	put(d.out, "[")
	for i := range items {
		if i > 0 {
			put(d.out, ",")
		}
		d.newLine(2)
		d.value(&items[i], 2)
	}
	if len(items) > 0 {
		d.newLine(1)
	}
	put(d.out, "]")
}

func (d *document) end() {
	d.newLine(0)
	put(d.out, "}\n")
}

func (d *document) key(name string) {
	if d.hasFields {
		put(d.out, ",")
	}
	d.hasFields = true
	d.newLine(1)
	put(d.out, `"`, name, `":`)
	if d.indent != "" {
		put(d.out, " ")
	}
}

func (d *document) newLine(depth int) {
	if d.indent != "" {
		put(d.out, "\n", strings.Repeat(d.indent, depth))
	}
}

func (d *document) value(value any, depth int) {
	d.encoded.Reset()
	d.encoder.SetIndent(strings.Repeat(d.indent, depth), d.indent)
	_ = d.encoder.Encode(value) // A plan is plain data, and a Buffer cannot fail.
	put(d.out, escapeUnprintable(strings.TrimSuffix(d.encoded.String(), "\n")))
}
