package logtext

import (
	"strings"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
)

// List reads a Go slice as %q or %v prints it: ["a" "b"] or [a b].
// Unlike the other reads, it stays where it gave up.
func (c *Cursor) List() (items []string, ok bool) {
	opened := c.Literal("[")
	if !opened {
		return nil, false
	}
	start := c.Pos
	quoted := c.SeesQuote()
	for {
		closed := c.Literal("]")
		if closed {
			break
		}
		if c.Pos > start+maxProse || ranIntoNextList(items) {
			return nil, false
		}
		if c.SeesQuote() != quoted {
			return nil, false // The server quotes every item or none.
		}
		item, ok := c.listItem()
		if !ok {
			return nil, false
		}
		items = append(items, strings.Clone(item))
		c.Literal(",")
	}
	if c.HasUnfilledLine(start, c.Pos) {
		return nil, false
	}
	return items, true
}

// SeesQuote reports whether a quote comes next. It consumes nothing.
func (c *Cursor) SeesQuote() bool { return ascii.OneOf(c.At(c.SkipSpace(c.Pos)), QuoteMarks) }

// ranIntoNextList recognises a list that was never closed, by an item such as `Verbs:[`.
func ranIntoNextList(items []string) bool {
	return len(items) > 0 && strings.HasSuffix(items[len(items)-1], ":[")
}

func (c *Cursor) listItem() (item string, ok bool) {
	if c.SeesQuote() {
		ok = c.Quoted(&item)
		return item, ok
	}
	start := c.SkipSpace(c.Pos)
	end := start
	for !ascii.OneOf(c.At(end), " \n\r\f]\"") {
		end++
	}
	if end == start || end-start > MaxValue {
		return "", false
	}
	c.Take(&item, start, end)
	return item, true
}
