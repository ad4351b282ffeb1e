package parser

import "strings"

// Unwrapping leaves these marks where lines ended. A break may stand for a
// space or for nothing, and the cursor accepts both.
const (
	lineBreak    = '\n'
	escapedBreak = '\r' // a \n inside one physical line
	recordEnd    = '\f' // a line break before a line that starts a new record
)

// text is a window of lines with its wrapping undone.
type text struct {
	s string
	// depth holds, at each quote in s, the number of backslashes it had. A
	// value ends only at a quote of its opening quote's depth.
	depth []uint16
	// touchedEnd says that a read looked past the end, so more lines could change its result.
	touchedEnd bool
	proseRead  int
}

func isBreak(c byte) bool { return c == lineBreak || c == escapedBreak }

func isSpace(c byte) bool { return c == ' ' || isBreak(c) }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isLower(c byte) bool { return c >= 'a' && c <= 'z' }

func isLetter(c byte) bool { return isLower(c | 0x20) }

func isAlnum(c byte) bool { return isLetter(c) || isDigit(c) }

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

func hasBreak(s string) bool {
	return strings.IndexByte(s, lineBreak) >= 0 || strings.IndexByte(s, escapedBreak) >= 0
}

// at returns the byte at i. Outside the text it returns recordEnd.
func (t *text) at(i int) byte {
	if i >= len(t.s) {
		t.touchedEnd = true
		return recordEnd
	}
	if i < 0 {
		return recordEnd
	}
	return t.s[i]
}

// lineReach bounds the search for a line's ends, so that many messages on one huge line stay cheap.
const lineReach = 4096

// lineStart and lineEnd bound the physical line that holds position i.
func (t *text) lineStart(i int) int {
	from := max(0, i-lineReach)
	// Most texts are one line, and a forward search rules breaks out much faster.
	if before := t.s[from:i]; strings.IndexByte(before, lineBreak) < 0 && strings.IndexByte(before, recordEnd) < 0 {
		return from
	}
	for t.s[i-1] != lineBreak && t.s[i-1] != recordEnd {
		i--
	}
	return i
}

func (t *text) lineEnd(i int) int {
	line := t.s[i:min(len(t.s), i+lineReach)]
	line, _, _ = strings.Cut(line, string(lineBreak))
	line, _, _ = strings.Cut(line, string(recordEnd))
	return i + len(line)
}

var (
	breakRemover = strings.NewReplacer(string(lineBreak), "", string(escapedBreak), "")
	breakSpacer  = strings.NewReplacer(string(lineBreak), " ", string(escapedBreak), " ", string(recordEnd), " ")
)

// joined reads the breaks in an identifier as nothing.
func joined(s string) string {
	if !hasBreak(s) {
		return s
	}
	return breakRemover.Replace(s)
}

// spaced reads the breaks in prose as spaces.
func spaced(s string) string {
	if !hasBreak(s) && strings.IndexByte(s, recordEnd) < 0 {
		return strings.TrimSpace(s)
	}
	return strings.Join(strings.Fields(breakSpacer.Replace(s)), " ")
}

func containsAny(s string, phrases ...string) bool {
	for _, phrase := range phrases {
		if strings.Contains(s, phrase) {
			return true
		}
	}
	return false
}
