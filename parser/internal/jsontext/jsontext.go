// Package jsontext walks JSON in place. Unlike a decoder it builds nothing, and gives what came before a cut.
package jsontext

import (
	"bytes"
	"encoding/json"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
)

// Broken is the end of a value that is cut off or is not JSON.
const Broken = -1

// At returns the byte at i, or 0 past the end.
func At(text []byte, i int) byte {
	if i >= len(text) {
		return 0
	}
	return text[i]
}

// SkipSpace returns the first position from i on that is not white space.
func SkipSpace(text []byte, i int) int {
	for i < len(text) && text[i] <= ' ' {
		i++
	}
	return i
}

// End returns the position after the value that starts at i. Inside brackets it checks only that they close.
func End(text []byte, i int) int {
	switch At(text, i) {
	case '"':
		return stringEnd(text, i)
	case '{', '[':
		return bracketsEnd(text, i)
	}
	return bareEnd(text, i)
}

// bareEnd is for a number, true, false or null. One that runs to the end of the text may be cut off.
func bareEnd(text []byte, start int) int {
	end := start
	for end < len(text) && text[end] > ' ' && !ascii.OneOf(text[end], `,]}"`) {
		end++
	}
	if end == start || end == len(text) {
		return Broken
	}
	return end
}

func stringEnd(text []byte, open int) int {
	for from := open + 1; ; {
		length := bytes.IndexByte(text[from:], '"')
		if length < 0 {
			return Broken
		}
		quote := from + length
		backslashes := 0
		for text[quote-backslashes-1] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return quote + 1
		}
		from = quote + 1
	}
}

func bracketsEnd(text []byte, open int) int {
	depth := 0
	for i := open; i < len(text); i++ {
		switch text[i] {
		case '"':
			end := stringEnd(text, i)
			if end == Broken {
				return Broken
			}
			i = end - 1
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return Broken
}

// Walk visits the members of the object, or the elements of the array, that opens at a position, and returns its end.
// visit is given a key without its quotes (nil in an array) and the start of a value, and returns that value's end.
func Walk(text []byte, open int, visit func(key []byte, value int) (end int)) int {
	isObject := text[open] == '{'
	closer := byte(']')
	if isObject {
		closer = '}'
	}
	i := SkipSpace(text, open+1)
	for At(text, i) != closer {
		var key []byte
		if isObject {
			key, i = readKey(text, i)
		}
		if i == Broken || i == len(text) {
			return Broken
		}
		i = visit(key, i)
		if i == Broken {
			return Broken
		}
		i = SkipSpace(text, i)
		if At(text, i) == ',' {
			i = SkipSpace(text, i+1)
		} else if At(text, i) != closer {
			return Broken
		}
	}
	return i + 1
}

func readKey(text []byte, open int) (key []byte, value int) {
	if At(text, open) != '"' {
		return nil, Broken
	}
	end := stringEnd(text, open)
	if end == Broken {
		return nil, Broken
	}
	colon := SkipSpace(text, end)
	if At(text, colon) != ':' {
		return nil, Broken
	}
	return text[open+1 : end-1], SkipSpace(text, colon+1)
}

// Unquote returns the text of a whole string, which may be a slice of it. It is not ok if an escape is not JSON's.
func Unquote(quoted []byte) (text []byte, ok bool) {
	rest := quoted[1 : len(quoted)-1]
	for {
		before, after, found := bytes.Cut(rest, []byte{'\\'})
		if !found && text == nil {
			return rest, true
		}
		if text == nil {
			text = make([]byte, 0, len(rest))
		}
		text = append(text, before...)
		if !found {
			return text, true
		}
		switch {
		case At(after, 0) == '"', At(after, 0) == '\\', At(after, 0) == '/':
			text, rest = append(text, after[0]), after[1:]
		case bytes.HasPrefix(after, []byte("u0026")): // In most URIs that Go has written.
			text, rest = append(text, '&'), after[len("u0026"):]
		default:
			return decode(quoted)
		}
	}
}

func decode(quoted []byte) ([]byte, bool) {
	var text string
	err := json.Unmarshal(quoted, &text)
	return []byte(text), err == nil
}

// AppendQuoted appends text as a string.
func AppendQuoted(out, text []byte) []byte {
	quoted, _ := json.Marshal(string(text)) // A string always has an encoding.
	return append(out, quoted...)
}
