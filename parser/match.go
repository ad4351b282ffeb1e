package parser

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

const maxMessage = 4096

// match is a denial at a place in a text.
type match struct {
	Denial
	// opening is where the family's words begin. start includes the prefix.
	start, opening, end int
	// sealed is the end of the part that holds values the requester chose. A message found in there is a forgery.
	sealed int
	// audited says that an audit entry supplied the context.
	audited bool
}

// reading is one family's attempt at one opening.
type reading struct {
	logtext.Cursor
	match
}

// takePrefix reads the refused object from the words before the opening.
func (r *reading) takePrefix() bool {
	p := prefixBefore(r.Text, r.opening, "")
	r.adopt(p)
	return p.found
}

func (r *reading) adopt(p prefix) {
	r.start, r.Group, r.Resource, r.Name = p.start, p.group, p.resource, p.name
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

// matcher runs the families over a text. It reuses its buffers.
type matcher struct {
	matches []match
	reading reading
}

// read returns the denials in t in order. open is the first opening whose result could change if t were longer, or -1.
func (m *matcher) read(t *logtext.Text, present familySet) (matches []match, open int) {
	m.matches, open = m.matches[:0], -1
	for ; present != 0; present &= present - 1 {
		family := &families[bits.TrailingZeros32(uint32(present))]
		for _, words := range family.openings {
			for at := t.Find(0, words); at >= 0; at = t.Find(at+1, words) {
				if ascii.IsAlnum(words[0]) && ascii.IsAlnum(t.At(at-1)) || m.covers(at) {
					continue
				}
				t.TouchedEnd = false
				m.try(t, family, at)
				if t.TouchedEnd && (open < 0 || at < open) {
					open = at
				}
			}
		}
	}
	if len(m.matches) > 1 {
		m.dropShadowed()
	}
	return m.matches, open
}

func (m *matcher) try(t *logtext.Text, family *family, at int) {
	r := &m.reading
	*r = reading{Cursor: t.CursorAt(at)}
	r.Kind, r.start, r.opening = family.kind, at, at
	if !family.read(r) {
		return
	}
	r.end = r.Pos
	// A cut may be only the window's, falling inside an escape.
	if rest := t.Plain[r.end:]; (r.Lacks(PartRequest) || r.Lacks(PartScope)) && len(rest) < logtext.MaxValue/4 && strings.IndexByte(rest, logtext.RecordEnd) < 0 {
		t.TouchedEnd = true
	}
	r.sealed = max(r.sealed, at+1)
	message := t.Plain[r.start:r.end]
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage], "") + "…"
	}
	r.Message = logtext.Spaced(message)
	m.matches = append(m.matches, r.match)
}

// covers looks only at the latest matches, to stay linear. dropShadowed catches the rest.
func (m *matcher) covers(at int) bool {
	for i := len(m.matches) - 1; i >= max(0, len(m.matches)-4); i-- {
		if at >= m.matches[i].start && at < m.matches[i].sealed {
			return true
		}
	}
	return false
}

// dropShadowed removes matches that begin inside another's prefix or values. Of two with one prefix, the earlier family wins.
func (m *matcher) dropShadowed() {
	slices.SortStableFunc(m.matches, func(a, b match) int { return cmp.Compare(a.start, b.start) })
	kept := m.matches[:1]
	for _, next := range m.matches[1:] {
		last := &kept[len(kept)-1]
		// OpenShift 3 repeats the denial as its own reason, without the name.
		echo := last.Kind == KindRBAC && next.Kind == KindRBAC && next.start < last.end && next.start == next.opening
		if next.start >= last.sealed && !echo {
			kept = append(kept, next)
		}
	}
	m.matches = kept
}
