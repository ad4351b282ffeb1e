package parser

import "strings"

const (
	maxProse = 16 << 10
	// shortProse applies once a text's reasons overlap so much that reading them whole would take quadratic time.
	shortProse = 100
)

// trailers are what client libraries print straight after a message.
var trailers = []string{
	". Received status:", ", metadata=ListMeta", "', 'reason'", "', {'kind'", "', reason:", "' (will not retry",
	` ({"kind"`, ": Forbidden (ErrorResponse", " Error from server", " Reason:Forbidden", ",Reason:Forbidden",
	", admission webhook ", ",admission webhook ", "; admission webhook ",
}

// prose reads free text to the end of the message that began at start.
func (c *cursor) prose(start int) string {
	from := c.skipSpace(c.pos)
	wrapped := hasBreak(c.s[start:from])
	brackets, end, limit := 0, from, from+maxProse
	if c.proseRead > 4*len(c.s)+maxProse {
		limit = from + shortProse
	}
scan:
	for ; end < limit; end++ {
		switch b := c.at(end); {
		case isAlnum(b):
		case b == recordEnd:
			break scan
		case isBreak(b):
			if !c.continuesAfter(from, end, wrapped || brackets > 0) {
				break scan
			}
			wrapped = true
		case b == '"':
			inner, value := *c, ""
			inner.pos = end
			if int(c.depth[end]) < c.quoteDepth || end > from && !c.mayOpenValue(end) || !inner.quoted(&value) {
				break scan
			}
			end = inner.pos - 1
		case oneOf(b, "([{"):
			brackets++
		case oneOf(b, ")]}"):
			if brackets--; brackets < 0 {
				break scan
			}
		case c.trailerAt(end):
			break scan
		}
	}
	c.proseRead += end - from
	c.pos = max(c.pos, c.skipSpaceBack(end))
	reason := spaced(strings.ToValidUTF8(c.s[from:end], ""))
	if strings.Count(reason, "'")%2 == 1 {
		reason = strings.TrimSuffix(strings.TrimSuffix(reason, "',"), "'")
	}
	return reason
}

func (c *cursor) mayOpenValue(quote int) bool {
	after := c.at(quote + 1)
	return oneOf(c.s[quote-1], " \n\r([{=:,") && !oneOf(after, ",} ")
}

func (c *cursor) trailerAt(i int) bool {
	for _, trailer := range trailers {
		if trailer[0] == c.s[i] && strings.HasPrefix(c.s[i:], trailer) {
			return true
		}
	}
	return false
}

// continuesAfter decides whether the prose that began at from goes on past the break at i.
func (c *cursor) continuesAfter(from, i int, wrapped bool) bool {
	next := c.skipSpace(i)
	if c.at(next) == recordEnd {
		return false
	}
	line := c.s[next:min(c.lineEnd(next), next+maxValue)]
	sofar := c.s[from:c.skipSpaceBack(max(i, from+1))]
	switch {
	case containsAny(line, "is forbidden", "denied the request") || strings.HasPrefix(line, "* ") || strings.HasPrefix(line, "```"):
		return false
	case strings.HasSuffix(sofar, "following policies"), strings.HasSuffix(sofar, ":"):
		return true // Kyverno lists its policies after an empty line.
	case next > i+1 || startsWithKey(line) && !unbalanced(sofar):
		return false
	}
	return wrapped || c.s[i] == escapedBreak || line[0] == '[' || strings.HasSuffix(sofar, ",")
}

func unbalanced(s string) bool {
	return strings.Count(s, "[")+strings.Count(s, "(") > strings.Count(s, "]")+strings.Count(s, ")")
}

// startsWithKey recognises the next field of the YAML or `describe` output around a message.
func startsWithKey(line string) bool {
	key, _, found := strings.Cut(strings.TrimPrefix(line, "- "), ":")
	return found && strings.IndexFunc(key, func(r rune) bool { return r > 0x7f || !isLetter(byte(r)) }) < 0
}
