// Package textfile walks folders and decodes files, for every reader of logs and manifests.
//
// A file's first bytes decide how it is decoded. [Decode] reads a file that has
// an end, and a [Writer] takes the pieces of one that is still growing. Bytes
// that are not UTF-8 pass untouched, since the parser reads Windows-1252 itself.
package textfile

import (
	"bufio"
	"io"

	"golang.org/x/text/transform"
)

// maxHead is how much of a file's start may decide its form.
const maxHead = 4096

// Decode returns the UTF-8 text of a file, whether it was saved as gzip, as UTF-16, with a BOM or with CR line ends.
func Decode(r io.Reader) (io.Reader, error) {
	text, err := unpack(r)
	if err != nil {
		return nil, err
	}
	head := peekHead(text)
	// A bufio.Reader hands large reads straight on, so plain text is not copied.
	var decoded io.Reader = text
	if decoder := decoderFor(head); decoder != nil {
		decoded = transform.NewReader(text, decoder)
	}
	if !hasLF(head) {
		decoded = &earlyCRReader{in: decoded}
	}
	return decoded, nil
}

// IsPlain reports whether [Decode] would leave a file as it is, so that any part of it can be read alone.
func IsPlain(file io.ReaderAt) bool {
	// A first line that is longer still is most likely a JSON export, whose pieces are worth reading at speed.
	const longFirstLine = 64 << 10
	head := make([]byte, longFirstLine)
	size, _ := file.ReadAt(head, 0) // A short file gives a short head, and a later read meets any error again.
	head = head[:size]
	return !IsPacked(file) && decoderFor(head) == nil && !hasEarlyCR(head)
}

// peekHead returns the bytes at hand. It waits only until they show the file's form, since a pipe may stay open.
func peekHead(r *bufio.Reader) []byte {
	for {
		head, _ := r.Peek(r.Buffered()) // These bytes are there already.
		if showsForm(head) {
			return head
		}
		if _, err := r.Peek(len(head) + 1); err != nil {
			return head // A short input is judged as it is, and a later read meets the error again.
		}
	}
}

// showsForm reports whether head is long enough for any BOM and for two UTF-16 characters, or is a whole line.
func showsForm(head []byte) bool {
	return len(head) >= minUTF16Sample || hasLF(head)
}
