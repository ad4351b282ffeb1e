package logtext

import (
	"strings"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
)

const (
	maxProse = 16 << 10
	// ShortProse applies once a text's reasons overlap so much that reading them whole would take quadratic time.
	ShortProse = 100
)

// trailers are what client libraries print straight after a message.
var trailers = []string{
	". Received status:", ", metadata=ListMeta", "', 'reason'", "', {'kind'", "', reason:", "' (will not retry",
	` ({"kind"`, ": Forbidden (ErrorResponse", " Error from server", " Reason:Forbidden", ",Reason:Forbidden",
	", admission webhook ", ",admission webhook ", "; admission webhook ",
}

// Prose reads free text to the end of the message that began at start.
func (c *Cursor) Prose(start int) string {
	from := c.SkipSpace(c.Pos)
	wrapped := HasBreak(c.Plain[start:from])
	brackets, end, limit := 0, from, from+maxProse
	if c.proseRead > 4*len(c.Plain)+maxProse {
		limit = from + ShortProse
	}
scan:
	for ; end < limit; end++ {
		switch b := c.At(end); {
		case ascii.IsAlnum(b):
		case b == RecordEnd:
			break scan
		case IsBreak(b):
			if !c.continuesAfter(from, end, wrapped || brackets > 0) {
				break scan
			}
			wrapped = true
		case b == '"':
			inner, value := *c, ""
			inner.Pos = end
			if int(c.depth[end]) < c.QuoteDepth || end > from && !c.mayOpenValue(end) || !inner.Quoted(&value) {
				break scan
			}
			end = inner.Pos - 1
		case ascii.OneOf(b, "([{"):
			brackets++
		case ascii.OneOf(b, ")]}"):
			if brackets--; brackets < 0 {
				break scan
			}
		case c.trailerAt(end):
			break scan
		}
	}
	c.proseRead += end - from
	c.Pos = max(c.Pos, c.SkipSpaceBack(end))
	reason := Spaced(strings.ToValidUTF8(c.Plain[from:end], ""))
	if strings.Count(reason, "'")%2 == 1 {
		reason = strings.TrimSuffix(strings.TrimSuffix(reason, "',"), "'")
	}
	return reason
}

func (c *Cursor) mayOpenValue(quote int) bool {
	after := c.At(quote + 1)
	return ascii.OneOf(c.Plain[quote-1], " \n\r([{=:,") && !ascii.OneOf(after, ",} ")
}

func (c *Cursor) trailerAt(i int) bool {
	for _, trailer := range trailers {
		if trailer[0] == c.Plain[i] && strings.HasPrefix(c.Plain[i:], trailer) {
			return true
		}
	}
	return false
}

// continuesAfter decides whether the prose that began at from goes on past the break at i.
func (c *Cursor) continuesAfter(from, i int, wrapped bool) bool {
	next := c.SkipSpace(i)
	if c.At(next) == RecordEnd {
		return false
	}
	line := c.Plain[next:min(c.LineEnd(next), next+MaxValue)]
	sofar := c.Plain[from:c.SkipSpaceBack(max(i, from+1))]
	switch {
	case strings.Contains(line, "is forbidden") || strings.Contains(line, "denied the request") || strings.HasPrefix(line, "* ") || strings.HasPrefix(line, "```"):
		return false
	case strings.HasSuffix(sofar, "following policies"), strings.HasSuffix(sofar, ":"):
		return true // Kyverno lists its policies after an empty line.
	case next > i+1 || startsWithKey(line) && !unbalanced(sofar):
		return false
	}
	return wrapped || c.Plain[i] == EscapedBreak || line[0] == '[' || strings.HasSuffix(sofar, ",")
}

func unbalanced(s string) bool {
	return strings.Count(s, "[")+strings.Count(s, "(") > strings.Count(s, "]")+strings.Count(s, ")")
}

// startsWithKey recognises the next field of the YAML or `describe` output around a message.
func startsWithKey(line string) bool {
	key, _, found := strings.Cut(strings.TrimPrefix(line, "- "), ":")
	return found && strings.IndexFunc(key, func(r rune) bool { return r > 0x7f || !ascii.IsLetter(byte(r)) }) < 0
}
