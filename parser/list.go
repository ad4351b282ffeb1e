package parser

import "strings"

// list reads a Go slice as %q or %v prints it: ["a" "b"] or [a b].
func (c *cursor) list() (items []string, ok bool) {
	if !c.literal("[") {
		return nil, false
	}
	for limit := c.pos + maxProse; !c.literal("]"); {
		var item string
		if c.pos > limit || len(items) > 0 && strings.HasSuffix(items[len(items)-1], ":[") {
			return nil, false // The list was never closed.
		}
		if !c.quoted(&item) {
			start := c.skipSpace(c.pos)
			end := start
			for !oneOf(c.at(end), " \n\r\f]\"") {
				end++
			}
			if end == start || end-start > maxValue {
				return nil, false
			}
			c.take(&item, start, end)
		}
		items = append(items, strings.Clone(item))
		c.literal(",")
	}
	return items, true
}
