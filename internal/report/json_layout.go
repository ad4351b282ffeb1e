package report

import (
	"bytes"
	"slices"
)

// layout passes compact JSON on, indented and with its strings made inert. [encoding/json.Indent] would
// hold all of its result, and that of one fix may be 20 MB. Each write must consist of whole tokens.
type layout struct {
	out Writer
	// indent is empty for a document of one line.
	indent string
	depth  int
	// justOpened puts off the line break after a bracket, since an empty list or object has none.
	justOpened bool
}

func (l *layout) Write(compact []byte) (int, error) {
	l.write(bytes.TrimSuffix(compact, []byte("\n"))) // An Encoder ends each value with one.
	return len(compact), nil
}

func (l *layout) write(compact []byte) {
	if l.indent == "" {
		l.pass(compact)
		return
	}
	for len(compact) > 0 {
		length := tokenLength(compact)
		l.token(compact[:length])
		compact = compact[length:]
	}
}

func (l *layout) token(token []byte) {
	closes := token[0] == '}' || token[0] == ']'
	if closes {
		l.depth--
	}
	if closes != l.justOpened {
		l.newLine()
	}
	l.pass(token)
	l.justOpened = token[0] == '{' || token[0] == '['
	switch {
	case l.justOpened:
		l.depth++
	case token[0] == ',':
		l.newLine()
	case token[0] == ':':
		put(l.out, " ")
	}
}

func (l *layout) newLine() {
	put(l.out, "\n")
	for range l.depth {
		put(l.out, l.indent)
	}
}

func (l *layout) pass(text []byte) {
	if slices.ContainsFunc(text, func(b byte) bool { return b > '~' }) {
		put(l.out, escapeUnprintable(string(text)))
		return
	}
	_, _ = l.out.Write(text) // See Writer.
}

// tokenLength takes a string whole, and anything else a byte at a time.
func tokenLength(compact []byte) int {
	if compact[0] != '"' {
		return 1
	}
	end := 1
	for compact[end] != '"' {
		if compact[end] == '\\' {
			end++
		}
		end++
	}
	return end + 1
}
