package parser

import "strings"

// maxValue bounds the search for a value's end, so that unfinished messages cost little.
const maxValue = 2048

// quoteMarks are the server's, and those that other programs put in its place.
const quoteMarks = "\"'`"

// cursor reads a message's grammar from text. Every read skips leading space,
// and leaves the position alone when it fails.
type cursor struct {
	*text
	pos int
	// quoteDepth is the depth of the message's own quotes, or -1 until one is read.
	quoteDepth int
	// crossed says that the last value ran over a line break.
	crossed bool
}

func (t *text) skipSpace(i int) int {
	for isSpace(t.at(i)) {
		i++
	}
	return i
}

// literalEnd matches words at i, wherever lines were broken in them. It returns their end, or -1.
func (t *text) literalEnd(i int, words string) int {
	if strings.HasPrefix(t.s[min(i, len(t.s)):], words) {
		return i + len(words)
	}
	for j := range len(words) {
		if words[j] == ' ' {
			if !isSpace(t.at(i)) {
				return -1
			}
			i = t.skipSpace(i)
			continue
		}
		for j > 0 && isBreak(t.at(i)) {
			i++
		}
		if t.at(i) != words[j] {
			return -1
		}
		i++
	}
	return i
}

// literalStart is literalEnd backwards: it matches words that end at i.
func (t *text) literalStart(i int, words string) int {
	if strings.HasSuffix(t.s[:i], words) {
		return i - len(words)
	}
	for j := len(words) - 1; j >= 0; j-- {
		if words[j] == ' ' {
			if !isSpace(t.at(i - 1)) {
				return -1
			}
			i = t.skipSpaceBack(i)
			continue
		}
		for isBreak(t.at(i - 1)) {
			i--
		}
		if t.at(i-1) != words[j] {
			return -1
		}
		i--
	}
	return i
}

func (t *text) skipSpaceBack(i int) int {
	for isSpace(t.at(i - 1)) {
		i--
	}
	return i
}

// find returns the next position at or after from where words start, or -1.
func (t *text) find(from int, words string, broken bool) int {
	if !broken {
		if n := strings.Index(t.s[from:], words); n >= 0 {
			return from + n
		}
		return -1
	}
	for ; ; from++ {
		n := strings.IndexByte(t.s[from:], words[0])
		if n < 0 {
			return -1
		}
		if from += n; t.literalEnd(from, words) >= 0 {
			return from
		}
	}
}

// literal consumes the first of the alternatives that comes next.
func (c *cursor) literal(alternatives ...string) bool {
	end := c.ahead(c.pos, alternatives)
	if end >= 0 {
		c.pos = end
	}
	return end >= 0
}

func (c *cursor) ahead(i int, alternatives []string) int {
	i = c.skipSpace(i)
	for _, words := range alternatives {
		if end := c.literalEnd(i, words); end >= 0 {
			return end
		}
	}
	return -1
}

// quoted reads a value between quotes.
func (c *cursor) quoted(value *string) bool {
	open := c.skipSpace(c.pos)
	mark := c.at(open)
	if !oneOf(mark, quoteMarks) {
		return false
	}
	for i := open + 1; i < open+maxValue && c.at(i) != recordEnd; i++ {
		switch {
		case c.s[i] != mark, mark == '\'' && isAlnum(c.at(i+1)), mark == '"' && c.depth[i] > c.depth[open]:
			continue
		case mark == '"' && c.depth[i] < c.depth[open]:
			return false // The string around the message ended first.
		case mark == '"':
			c.quoteDepth = int(c.depth[open])
		}
		c.take(value, open+1, i)
		c.pos++
		return true
	}
	return false
}

func (c *cursor) take(value *string, from, to int) {
	*value = joined(c.s[from:to])
	c.crossed, c.pos = len(*value) != to-from, to
}

// word reads an unquoted value with no spaces, which may be empty, up to one of the next literals.
func (c *cursor) word(value *string, next ...string) bool {
	start := c.skipSpace(c.pos)
	for i := start; i < start+maxValue; i++ {
		b := c.at(i)
		if (i == start || !isAlnum(b)) && c.ahead(i, next) >= 0 {
			c.take(value, start, i)
			return true
		}
		if b == ' ' || b == '"' || b == recordEnd {
			break
		}
	}
	return false
}

// value reads what the server quotes, whether or not the quotes survived, and then one of the next literals.
func (c *cursor) value(value *string, next ...string) bool {
	start := c.pos
	var read string
	if (c.quoted(&read) || c.word(&read, next...)) && c.literal(next...) {
		*value = read
		return true
	}
	c.pos = start
	return false
}

// lastValue reads a value that nothing fixed follows.
func (c *cursor) lastValue(value *string) bool {
	if c.quoted(value) {
		return true
	}
	start := c.skipSpace(c.pos)
	end := start
	for b := c.at(end); isAlnum(b) || oneOf(b, "-_./*"); b = c.at(end) {
		end++
	}
	if end == start || strings.HasSuffix(c.s[start:end], "..") || strings.HasPrefix(c.s[end:], "…") {
		return false
	}
	c.take(value, start, start+len(strings.TrimRight(c.s[start:end], ".*")))
	return *value != ""
}

// upTo reads prose up to and including one of the next literals.
func (c *cursor) upTo(value *string, next ...string) bool {
	for i := c.pos; i < c.pos+maxValue && c.at(i) != recordEnd; i++ {
		if end := c.ahead(i, next); end >= 0 {
			*value, c.pos = spaced(c.s[c.pos:i]), end
			return true
		}
	}
	return false
}
