package logtext

import (
	"bytes"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
)

// decodeRune reads UTF-8, and any other byte as Windows editors save it.
func decodeRune(b []byte) (r rune, size int) {
	r, size = utf8.DecodeRune(b)
	if r == utf8.RuneError && size == 1 {
		return fromWindows1252(b[0]), 1
	}
	return r, size
}

func fromWindows1252(b byte) rune {
	switch {
	case b >= 0xa0:
		return rune(b)
	case b == 0x91, b == 0x92:
		return '\''
	case b == 0x93, b == 0x94:
		return '"'
	}
	return utf8.RuneError
}

// decodeEscape reads what follows a backslash. The size is 0 if that is no escape.
func decodeEscape(b []byte) (r rune, size int) {
	switch b[0] {
	case 'n':
		return '\n', 1
	case 'r':
		return '\r', 1
	case 't':
		return '\t', 1
	case 'u':
		return decodeUTF16(b)
	case 'x':
		return decodeHexBytes(b)
	case '0':
		return decodeNumber(b, 0, len("033"), 8)
	}
	return 0, 0
}

// decodeNumber reads the digits in b[from:size].
func decodeNumber(b []byte, from, size, base int) (rune, int) {
	if len(b) < size {
		return 0, 0
	}
	value, err := strconv.ParseUint(string(b[from:size]), base, 16)
	if err != nil {
		return 0, 0
	}
	return rune(value), size
}

// decodeUTF16 reads \u00e9, or a surrogate pair such as \ud83d\ude00.
func decodeUTF16(b []byte) (rune, int) {
	const unitLen = len("u00e9")
	first, size := decodeNumber(b, 1, unitLen, 16)
	if !utf16.IsSurrogate(first) {
		return first, size
	}
	rest := bytes.TrimLeft(b[size:], `\`)
	if len(rest) < unitLen || rest[0] != 'u' {
		return first, size
	}
	second, size := decodeNumber(rest, 1, unitLen, 16)
	return utf16.DecodeRune(first, second), len(b) - len(rest) + size
}

// decodeHexBytes reads a character that Python's bytes show as \xc3\xa9.
func decodeHexBytes(b []byte) (rune, int) {
	const unitLen = len("xc3")
	var encoded []byte
	for rest := b; ascii.HasPrefix(rest, "x"); rest = bytes.TrimLeft(rest[unitLen:], `\`) {
		value, size := decodeNumber(rest, 1, unitLen, 16)
		if size == 0 {
			break
		}
		encoded = append(encoded, byte(value))
		if utf8.FullRune(encoded) {
			r, _ := utf8.DecodeRune(encoded)
			return r, len(b) - len(rest) + unitLen
		}
	}
	if len(encoded) == 0 {
		return 0, 0
	}
	return rune(encoded[0]), unitLen // Not UTF-8, so Latin-1.
}
