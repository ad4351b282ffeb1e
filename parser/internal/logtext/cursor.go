package logtext

import (
	"strings"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
)

// MaxValue bounds the search for a value's end, so that unfinished messages cost little.
const MaxValue = 2048

// QuoteMarks are the server's, and those that other programs put in its place.
const QuoteMarks = "\"'`"

// Cursor reads a message's grammar from text. Every read skips leading space,
// and leaves the position alone when it fails.
type Cursor struct {
	*Text
	Pos int
	// QuoteDepth is the depth of the message's own quotes, or -1 until one is read.
	QuoteDepth int
	// CrossedBreak says that the last value ran over a line break.
	CrossedBreak bool
}

// CursorAt returns a cursor at position pos that has read nothing yet.
func (t *Text) CursorAt(pos int) Cursor { return Cursor{Text: t, Pos: pos, QuoteDepth: -1} }

// SkipSpace returns the first position at or after i that holds no space or break.
func (t *Text) SkipSpace(i int) int {
	for IsSpace(t.At(i)) {
		i++
	}
	return i
}

// literalEnd matches words at i, wherever lines were broken in them. It returns their end, or -1.
func (t *Text) literalEnd(i int, words string) int {
	if strings.HasPrefix(t.Plain[min(i, len(t.Plain)):], words) {
		return i + len(words)
	}
	for j := range len(words) {
		if words[j] == ' ' {
			if !IsSpace(t.At(i)) {
				return -1
			}
			i = t.SkipSpace(i)
			continue
		}
		for j > 0 && IsBreak(t.At(i)) {
			i++
		}
		if t.At(i) != words[j] {
			return -1
		}
		i++
	}
	return i
}

// LiteralStart matches words that end at i, wherever lines were broken in them. It returns their start, or -1.
func (t *Text) LiteralStart(i int, words string) int {
	if strings.HasSuffix(t.Plain[:i], words) {
		return i - len(words)
	}
	for j := len(words) - 1; j >= 0; j-- {
		if words[j] == ' ' {
			if !IsSpace(t.At(i - 1)) {
				return -1
			}
			i = t.SkipSpaceBack(i)
			continue
		}
		for IsBreak(t.At(i - 1)) {
			i--
		}
		if t.At(i-1) != words[j] {
			return -1
		}
		i--
	}
	return i
}

// SkipSpaceBack returns the start of the spaces and breaks that end at i.
func (t *Text) SkipSpaceBack(i int) int {
	for IsSpace(t.At(i - 1)) {
		i--
	}
	return i
}

// FindExact returns the next position at or after from where words stand unbroken, or -1.
func (t *Text) FindExact(from int, words string) int {
	if n := strings.Index(t.Plain[from:], words); n >= 0 {
		return from + n
	}
	return -1
}

// Find returns the next position at or after from where words start, wherever lines were broken in them, or -1.
func (t *Text) Find(from int, words string) int {
	if !t.hasBreaks {
		return t.FindExact(from, words)
	}
	for ; ; from++ {
		n := strings.IndexByte(t.Plain[from:], words[0])
		if n < 0 {
			return -1
		}
		if from += n; t.literalEnd(from, words) >= 0 {
			return from
		}
	}
}

// Literal consumes the first of the alternatives that comes next.
func (c *Cursor) Literal(alternatives ...string) bool {
	end := c.ahead(c.Pos, alternatives)
	if end >= 0 {
		c.Pos = end
	}
	return end >= 0
}

// Peek returns the end of the first of the alternatives that comes next, or -1. It consumes nothing.
func (c *Cursor) Peek(alternatives ...string) int { return c.ahead(c.Pos, alternatives) }

// Sees reports whether one of the alternatives comes next. It consumes nothing.
func (c *Cursor) Sees(alternatives ...string) bool { return c.ahead(c.Pos, alternatives) >= 0 }

func (c *Cursor) ahead(i int, alternatives []string) int {
	i = c.SkipSpace(i)
	for _, words := range alternatives {
		if end := c.literalEnd(i, words); end >= 0 {
			return end
		}
	}
	return -1
}

// Quoted reads a value between quotes.
func (c *Cursor) Quoted(value *string) bool {
	open := c.SkipSpace(c.Pos)
	mark := c.At(open)
	if !ascii.OneOf(mark, QuoteMarks) {
		return false
	}
	for i := open + 1; i < open+MaxValue && c.At(i) != RecordEnd; i++ {
		switch {
		case c.Plain[i] != mark, mark == '\'' && ascii.IsAlnum(c.At(i+1)), mark == '"' && c.depth[i] > c.depth[open]:
			continue
		case mark == '"' && c.depth[i] < c.depth[open]:
			return false // The string around the message ended first.
		case mark == '"':
			c.QuoteDepth = int(c.depth[open])
		}
		c.Take(value, open+1, i)
		c.Pos++
		return true
	}
	return false
}

// Take reads the identifier between two positions, and moves to its end.
func (c *Cursor) Take(value *string, from, to int) {
	*value = Joined(c.Plain[from:to])
	c.CrossedBreak, c.Pos = len(*value) != to-from, to
}

// Word reads an unquoted value with no spaces, which may be empty, up to one of the next literals.
func (c *Cursor) Word(value *string, next ...string) bool {
	start := c.SkipSpace(c.Pos)
	for i := start; i < start+MaxValue; i++ {
		b := c.At(i)
		if (i == start || !ascii.IsAlnum(b)) && c.ahead(i, next) >= 0 {
			c.Take(value, start, i)
			return true
		}
		if b == ' ' || b == '"' || b == RecordEnd {
			break
		}
	}
	return false
}

// Value reads what the server quotes, whether or not the quotes survived, and then one of the next literals.
func (c *Cursor) Value(value *string, next ...string) bool {
	start := c.Pos
	var read string
	if (c.Quoted(&read) || c.Word(&read, next...)) && c.Literal(next...) {
		*value = read
		return true
	}
	c.Pos = start
	return false
}

// LastValue reads a value that nothing fixed follows.
func (c *Cursor) LastValue(value *string) bool {
	if c.Quoted(value) {
		return true
	}
	start := c.SkipSpace(c.Pos)
	end := start
	for b := c.At(end); ascii.IsAlnum(b) || ascii.OneOf(b, "-_./*"); b = c.At(end) {
		end++
	}
	if end == start || strings.HasSuffix(c.Plain[start:end], "..") || strings.HasPrefix(c.Plain[end:], "…") {
		return false
	}
	c.Take(value, start, start+len(strings.TrimRight(c.Plain[start:end], ".*")))
	return *value != ""
}

// UpTo reads prose up to and including one of the next literals.
func (c *Cursor) UpTo(value *string, next ...string) bool {
	for i := c.Pos; i < c.Pos+MaxValue && c.At(i) != RecordEnd; i++ {
		if end := c.ahead(i, next); end >= 0 {
			*value, c.Pos = Spaced(c.Plain[c.Pos:i]), end
			return true
		}
	}
	return false
}
