package report

import (
	"encoding/json"
	"iter"
	"slices"
)

// document writes a JSON object as encoding/json would, but holds only one item of a list at a time.
type document struct {
	layout    *layout
	encoder   *json.Encoder
	hasFields bool
}

func startDocument(out Writer, indent string) *document {
	d := &document{layout: &layout{out: out, indent: indent}}
	d.encoder = json.NewEncoder(d.layout)
	d.encoder.SetEscapeHTML(false)
	d.raw("{")
	return d
}

func (d *document) field(name string, value any) {
	d.key(name)
	d.value(value)
}

func listField[T any](d *document, name string, items []T) {
	sequenceField(d, name, slices.Values(items))
}

func sequenceField[T any](d *document, name string, items iter.Seq[T]) {
	d.key(name)
	d.raw("[")
	separator := ""
	var item T // One variable, since its address escapes.
	for item = range items {
		d.raw(separator)
		d.value(&item)
		separator = ","
	}
	d.raw("]")
}

func (d *document) end() {
	d.raw("}")
	put(d.layout.out, "\n")
}

func (d *document) key(name string) {
	if d.hasFields {
		d.raw(",")
	}
	d.hasFields = true
	d.raw(`"` + name + `":`)
}

func (d *document) raw(text string) { d.layout.write([]byte(text)) }

func (d *document) value(value any) {
	_ = d.encoder.Encode(value) // A plan is plain data, and a layout cannot fail.
}
