package textfile

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// UTF-16 without a BOM is judged by this many of its first bytes.
const (
	minUTF16Sample = 4
	maxUTF16Sample = 16
)

var utf8BOM = []byte("\ufeff")

// decoderFor returns what turns a file that starts with head into UTF-8 with LF line ends. It is nil if the file needs nothing.
func decoderFor(head []byte) transform.Transformer {
	head = head[:min(len(head), maxHead)]
	decoder := unicode.BOMOverride(fallbackFor(head))
	text, _, _ := transform.Bytes(decoder, head) // These decoders replace what they cannot read.
	decoder.Reset()
	// iconv keeps a file's UTF-8 BOM as a character, and puts its own before it.
	if bytes.HasPrefix(text, utf8BOM) && !bytes.HasPrefix(head, utf8BOM) {
		decoder = transform.Chain(decoder, unicode.BOMOverride(transform.Nop))
	}
	switch {
	case endsLinesWithCR(text):
		return transform.Chain(decoder, &lineEnds{})
	case bytes.Equal(text, head):
		return nil
	}
	return decoder
}

// fallbackFor returns the decoder for a file without a BOM. In UTF-16, ASCII text has a zero in every other byte.
func fallbackFor(head []byte) transform.Transformer {
	switch {
	case hasZeroInEachPair(head, 1):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	case hasZeroInEachPair(head, 0):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	}
	return transform.Nop
}

// hasZeroInEachPair reports whether the first pairs of bytes each have a zero at the given place, and only there.
func hasZeroInEachPair(head []byte, place int) bool {
	if len(head) < minUTF16Sample {
		return false
	}
	sample := head[:min(len(head), maxUTF16Sample)]
	for i := 0; i+1 < len(sample); i += 2 {
		if sample[i+place] != 0 || sample[i+1-place] == 0 {
			return false
		}
	}
	return true
}
