package textfile

import (
	"bytes"
	"io"

	"golang.org/x/text/transform"
)

// Writer decodes a file that arrives in pieces as [Decode] would, except that it unpacks nothing.
type Writer struct {
	out io.Writer
	// held is the first bytes while they are too few to show the file's form. After that, next takes them all.
	held []byte
	next io.Writer
	// decoding is nil for a file that needs no decoder.
	decoding *transform.Writer
}

// NewWriter returns a Writer that writes the text to out.
func NewWriter(out io.Writer) *Writer { return &Writer{out: out} }

func (w *Writer) Write(piece []byte) (int, error) {
	if w.next != nil {
		return w.next.Write(piece)
	}
	head := piece
	if len(w.held) > 0 {
		head = append(w.held, piece...)
	}
	if !showsForm(head) {
		w.held = bytes.Clone(head)
		return len(piece), nil
	}
	return len(piece), w.start(head)
}

// Close writes what was held back. It does not close the writer below.
func (w *Writer) Close() error {
	if w.next == nil {
		if err := w.start(w.held); err != nil {
			return err
		}
	}
	if w.decoding == nil {
		return nil
	}
	return w.decoding.Close()
}

func (w *Writer) start(head []byte) error {
	if !hasLF(head) {
		w.out = &earlyCRWriter{out: w.out}
	}
	w.next = w.out
	if decoder := decoderFor(head); decoder != nil {
		w.decoding = transform.NewWriter(w.out, decoder)
		w.next = w.decoding
	}
	_, err := w.next.Write(head)
	return err
}
