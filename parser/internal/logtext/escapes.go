package logtext

import (
	"bytes"
	"html"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
)

// fromWindows1252 reads a byte that is not UTF-8 as Windows editors save it.
func fromWindows1252(b byte) rune {
	switch {
	case b >= 0xa0:
		return rune(b)
	case b == 0x91 || b == 0x92:
		return '\''
	case b == 0x93 || b == 0x94:
		return '"'
	}
	return utf8.RuneError
}

// decodeEscape reads what follows a backslash. The length is 0 if that is no escape.
func decodeEscape(b []byte) (rune, int) {
	number := func(from, digits, base int) (rune, int) {
		if len(b) >= from+digits {
			if n, err := strconv.ParseUint(string(b[from:from+digits]), base, 16); err == nil {
				return rune(n), from + digits
			}
		}
		return 0, 0
	}
	switch b[0] {
	case 'n':
		return '\n', 1
	case 'r':
		return '\r', 1
	case 't':
		return '\t', 1
	case 'u':
		r, n := number(1, 4, 16)
		if utf16.IsSurrogate(r) {
			if second := bytes.TrimLeft(b[n:], `\`); len(second) >= 5 && second[0] == 'u' {
				low, size := decodeEscape(second[:5])
				return utf16.DecodeRune(r, low), len(b) - len(second) + size
			}
		}
		return r, n
	case 'x':
		return decodeHexBytes(b)
	case '0':
		return number(0, 3, 8)
	}
	return 0, 0
}

// decodeHexBytes reads a character that Python's bytes show as \xc3\xa9.
func decodeHexBytes(b []byte) (rune, int) {
	var encoded []byte
	rest := b
	for len(rest) >= 3 && rest[0] == 'x' {
		n, err := strconv.ParseUint(string(rest[1:3]), 16, 8)
		if err != nil {
			break
		}
		if encoded = append(encoded, byte(n)); utf8.FullRune(encoded) {
			r, _ := utf8.DecodeRune(encoded)
			return r, len(b) - len(rest) + 3
		}
		rest = bytes.TrimLeft(rest[3:], `\`)
	}
	if len(encoded) > 0 {
		return rune(encoded[0]), 3
	}
	return 0, 0
}

// undoEntities decodes HTML only where it replaced the quotes. The entities
// that the API server itself puts in values are left for the grammar.
func undoEntities(raw []byte) []byte {
	const maxLevels = 8
	for range maxLevels {
		if !bytes.Contains(raw, []byte("uot;")) && !bytes.Contains(raw, []byte("#34;")) && !bytes.Contains(raw, []byte("#x22;")) {
			break
		}
		plain := escapedAmpersand().ReplaceAll(raw, []byte("&"))
		plain = splitEntity().ReplaceAll(plain, []byte("\n$1$2"))
		// Beside a user name in real quotes, an entity is part of some value, and decoding it would forge a quote.
		if !entityAsQuote().Match(plain) || userInQuotes().Match(plain) {
			break
		}
		raw = []byte(html.UnescapeString(string(plain)))
	}
	return raw
}

// pattern compiles on first use, since most inputs hold no entity.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	escapedAmpersand = pattern(`\\+u0026`)
	entityAsQuote    = pattern(`(?:[\s{=:]|^)\\*&(?:amp;)*(?:quot|#34|#x22);`)
	splitEntity      = pattern(`(\\*&#?\w*)\n(#?\w*;)`)
	userInQuotes     = pattern(`[Uu]ser \\*"`)
)

// undoDoubledQuotes rewrites CSV's "" as a backslash escape, one level deeper.
func undoDoubledQuotes(raw []byte) []byte {
	if !hasDoubledQuotes(raw) {
		return raw
	}
	out := make([]byte, 0, len(raw)+len(raw)/8)
	for i := 0; i < len(raw); i++ {
		switch rest := raw[i:]; {
		case rest[0] == '\\':
			out = append(out, `\\`...)
		case ascii.HasPrefix(rest, `""`):
			out, i = append(out, `\"`...), i+1
		case ascii.HasPrefix(rest, "\"\n\""): // A terminal wrapped the line between the two.
			// Any backslashes before them belong to the quote, and move with it.
			run := len(out) - len(bytes.TrimRight(out, `\`))
			out, i = append(slices.Insert(out, len(out)-run, LineBreak), `\"`...), i+2
		default:
			out = append(out, rest[0])
		}
	}
	return out
}

// hasDoubledQuotes looks for "" that opens a word, which no other format writes.
func hasDoubledQuotes(raw []byte) bool {
	for from := 0; ; from += 2 {
		n := bytes.Index(raw[from:], []byte(`""`))
		if n < 0 || from+n+2 == len(raw) {
			return false
		}
		from += n
		before := bytes.TrimRight(raw[:from], `\`)
		if len(before) > 0 && ascii.OneOf(before[len(before)-1], " {\n") && (ascii.IsAlnum(raw[from+2]) || raw[from+2] == '/') {
			return true
		}
	}
}
