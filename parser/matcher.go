package parser

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

const maxMessage = 4096

// matcher runs the families over a text. It reuses its buffers.
type matcher struct {
	familyIndex
	// present are the places of the families that have a clue in the text.
	present []int
	reading reading
	// batchSize is how many matches are kept whole, and how many are reported at a time.
	batchSize    int
	sightings    []sighting
	whole, batch []match
}

func newMatcher(index familyIndex) matcher {
	return matcher{familyIndex: index, batchSize: defaultBatchSize}
}

// read returns the denials in a text, in order. plain is the text's bytes.
// unsettled is the first opening whose result could change if the text were longer, or -1.
func (m *matcher) read(t *logtext.Text, plain []byte) (sightings []sighting, unsettled int) {
	m.sightings, m.whole = m.sightings[:0], m.whole[:0]
	m.present = m.finder.GroupsIn(plain, m.present)
	unsettled = -1
	for _, place := range m.present {
		for _, opening := range m.families[place].openings {
			for at := t.Find(0, opening); at >= 0; at = t.Find(at+1, opening) {
				if insideWord(t, at) || m.covers(at) {
					continue
				}
				settled := m.try(t, place, at)
				if !settled && (unsettled < 0 || at < unsettled) {
					unsettled = at
				}
			}
		}
	}
	m.dropShadowed(t)
	return m.sightings, unsettled
}

func insideWord(t *logtext.Text, at int) bool {
	return ascii.IsAlnum(t.At(at)) && ascii.IsAlnum(t.At(at-1))
}

// try has a family read at one opening, and keeps what it finds. It reports whether a longer text would give the same.
func (m *matcher) try(t *logtext.Text, place, opening int) (settled bool) {
	t.TouchedEnd = false
	effort := t.Effort
	isMessage := m.readAt(t, place, opening)
	if !isMessage {
		return !t.TouchedEnd
	}
	m.note(place, effort)

	// The cut may be only the window's, falling inside an escape.
	if m.reading.looksCutOff() && nearOpenEnd(t, m.reading.end) {
		return false
	}
	return !t.TouchedEnd
}

// readAt has the family at a place read at one opening, into the matcher's reading.
func (m *matcher) readAt(t *logtext.Text, place, opening int) (isMessage bool) {
	family := &m.families[place]
	r := &m.reading
	*r = reading{Cursor: t.CursorAt(opening), details: r.details}
	r.Kind = family.kind
	r.KnownPhrases = family.phrases
	r.start, r.opening = opening, opening
	isMessage = family.read(r)
	if !isMessage {
		return false
	}
	r.end = r.Pos
	r.sealed = max(r.sealed, opening+1)
	r.Message = shownMessage(t.Plain[r.start:r.end])
	return true
}

// nearOpenEnd reports whether the text ends soon after a position, and in the same record.
func nearOpenEnd(t *logtext.Text, at int) bool {
	rest := t.Plain[at:]
	return len(rest) < logtext.MaxValue/4 && strings.IndexByte(rest, logtext.RecordEnd) < 0
}

func shownMessage(message string) string {
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage], "") + "…"
	}
	return logtext.Spaced(message)
}

// covers reports whether a position lies in another match's prefix or values.
// It looks only at the latest matches, to stay linear. dropShadowed catches the rest.
func (m *matcher) covers(at int) bool {
	const latest = 4
	for i := max(0, len(m.sightings)-latest); i < len(m.sightings); i++ {
		if at >= m.sightings[i].start && at < m.sightings[i].sealed {
			return true
		}
	}
	return false
}

// dropShadowed sorts the matches, and removes those that begin inside
// another's prefix or values. Of two with one prefix, the earlier family wins.
func (m *matcher) dropShadowed(t *logtext.Text) {
	if len(m.sightings) < 2 {
		return
	}
	slices.SortStableFunc(m.sightings, func(a, b sighting) int { return cmp.Compare(a.start, b.start) })
	kept := m.sightings[:1]
	for _, next := range m.sightings[1:] {
		last := &kept[len(kept)-1]
		if next.start >= last.sealed && !next.echoes(last) && !m.isCause(t, &next, last) {
			kept = append(kept, next)
		}
	}
	m.sightings = kept
}

// echoes recognises OpenShift 3 repeating a denial, without its prefix, as that denial's reason:
//
//	pods "p" is forbidden: User "u" cannot get pods in the namespace "n": User "u" cannot get pods in project "n"
func (s *sighting) echoes(outer *sighting) bool {
	if !s.isRBAC || !outer.isRBAC {
		return false
	}
	hasPrefix := s.start != s.opening
	return !hasPrefix && s.start < outer.end
}

// isCause is [match.isCauseOf] for sightings.
func (m *matcher) isCause(t *logtext.Text, inner, outer *sighting) bool {
	if !inner.isPolicy || !outer.isPolicy {
		return false
	}
	outerMatch := *m.matchOf(t, outer)
	return m.matchOf(t, inner).isCauseOf(&outerMatch)
}
