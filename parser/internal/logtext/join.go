package logtext

import (
	"bytes"
	"slices"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
)

// AppendFirstLine begins the input of [Unwrapper.Unwrap] with a line, less its colour and gutters.
func AppendFirstLine(raw, line []byte) []byte {
	content, _ := contentOf(line)
	return appendContent(raw, content)
}

// AppendLine adds a further line after a mark, which is [LineBreak] or [RecordEnd].
func AppendLine(raw []byte, mark byte, line []byte) []byte {
	content, gutter := contentOf(line)
	switch {
	case mark != LineBreak:
		raw = append(raw, mark)
	case isYAMLFold(raw, gutter, content):
		raw[len(raw)-1] = mark
		content = bytes.TrimPrefix(content, []byte(`\ `))
	default:
		// An escape that the break would split moves to the next line whole.
		raw = slices.Insert(raw, unfinishedEscape(raw), mark)
	}
	return appendContent(raw, content)
}

func contentOf(line []byte) (content, leftGutter []byte) {
	line = withoutColour(line)
	from, to := contentBounds(line)
	return line[from:to], line[:from]
}

// appendContent blanks a line's own form feeds, which would pass for the end of a record.
func appendContent(raw, content []byte) []byte {
	if bytes.IndexByte(content, RecordEnd) >= 0 {
		content = bytes.ReplaceAll(content, []byte{RecordEnd}, []byte{' '})
	}
	return append(raw, content...)
}

// isYAMLFold recognises the lone backslash with which a double-quoted YAML scalar goes on in an indented line.
func isYAMLFold(before, gutter, next []byte) bool {
	endsInLoneBackslash := ascii.HasSuffix(before, `\`) && !ascii.HasSuffix(before, `\\`)
	if !endsInLoneBackslash {
		return false
	}
	isIndented := len(gutter) > 1 && len(bytes.TrimLeft(gutter, " ")) == 0
	finishesEscape := ascii.HasPrefix(next, `"`) || ascii.HasPrefix(next, `\\`) || ascii.HasPrefix(next, "u00")
	return isIndented && !finishesEscape
}

// unfinishedEscape returns where an escape or entity that may go on in the next line starts, or len(raw).
func unfinishedEscape(raw []byte) int {
	const longestName = len("u0022")
	nameStart := len(raw)
	for floor := max(0, len(raw)-longestName); nameStart > floor && isEscapeNameByte(raw[nameStart-1]); {
		nameStart--
	}
	before, name := raw[:nameStart], raw[nameStart:]
	if ascii.HasSuffix(before, "&") {
		return len(bytes.TrimRight(before[:len(before)-1], `\`))
	}
	isUnfinished := len(name) == 0 || name[0] == 'u' && len(name) < longestName
	if ascii.HasSuffix(before, `\`) && isUnfinished {
		return len(bytes.TrimRight(before, `\`))
	}
	return len(raw)
}

func isEscapeNameByte(c byte) bool { return ascii.IsAlnum(c) || c == '#' }
