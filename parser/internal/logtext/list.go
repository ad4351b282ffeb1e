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
	limit := c.Pos + maxProse
	for {
		closed := c.Literal("]")
		if closed {
			return items, true
		}
		if c.Pos > limit || ranIntoNextList(items) {
			return nil, false
		}
		item, ok := c.listItem()
		if !ok {
			return nil, false
		}
		items = append(items, strings.Clone(item))
		c.Literal(",")
	}
}

// ranIntoNextList recognises a list that was never closed, by an item such as `Verbs:[`.
func ranIntoNextList(items []string) bool {
	return len(items) > 0 && strings.HasSuffix(items[len(items)-1], ":[")
}

func (c *Cursor) listItem() (item string, ok bool) {
	isQuoted := c.Quoted(&item)
	if isQuoted {
		return item, true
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
