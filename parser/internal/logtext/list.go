package logtext

import (
	"strings"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
)

// List reads a Go slice as %q or %v prints it: ["a" "b"] or [a b].
func (c *Cursor) List() (items []string, ok bool) {
	if !c.Literal("[") {
		return nil, false
	}
	for limit := c.Pos + maxProse; !c.Literal("]"); {
		var item string
		if c.Pos > limit || len(items) > 0 && strings.HasSuffix(items[len(items)-1], ":[") {
			return nil, false // The list was never closed.
		}
		if !c.Quoted(&item) {
			start := c.SkipSpace(c.Pos)
			end := start
			for !ascii.OneOf(c.At(end), " \n\r\f]\"") {
				end++
			}
			if end == start || end-start > MaxValue {
				return nil, false
			}
			c.Take(&item, start, end)
		}
		items = append(items, strings.Clone(item))
		c.Literal(",")
	}
	return items, true
}
