package parser

import "github.com/rbactriage/rbactriage/parser/internal/logtext"

// match is a denial at a place in a text.
type match struct {
	Denial
	extent
	// audited says that an audit entry supplied the context.
	audited bool
}

// extent is where a message lies in a text.
type extent struct {
	// opening is where the family's words begin. start includes the prefix.
	start, opening, end int
	// sealed is the end of the part that holds values the requester chose. A message found in there is a forgery.
	sealed int
}

// looksCutOff reports whether the message ends before its request or scope does.
func (m *match) looksCutOff() bool { return m.Lacks(PartRequest) || m.Lacks(PartScope) }

// reading is one family's attempt at one opening.
type reading struct {
	logtext.Cursor
	match
	// details is kept from one attempt to the next.
	details detailCache
}

// takePrefix reads the refused object from the words before the opening.
func (r *reading) takePrefix() bool {
	p := prefixBefore(r.Text, r.opening, "")
	r.adopt(p)
	return p.found
}

func (r *reading) adopt(p prefix) {
	r.start = p.start
	r.Group, r.Resource, r.Name = p.group, p.resource, p.name
	if r.QuoteDepth < 0 {
		r.QuoteDepth = p.quoteDepth
	}
}

// reasonFromOpening takes the prefix, and everything from the opening on as the reason.
func (r *reading) reasonFromOpening() bool {
	found := r.takePrefix()
	r.Pos = r.opening
	r.takeReason()
	return found
}
