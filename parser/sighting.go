package parser

import (
	"slices"

	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// A match takes about 900 bytes, and a log whose line ends were lost can hold one for every
// 20 of its own. So the matcher keeps only a text's first matches whole. Of the others it keeps
// where they are, and they are read again, a batch at a time, when they are reported.

// defaultBatchSize is more than any one real record holds.
const defaultBatchSize = 512

// sighting is what must be known of a match before it is reported.
type sighting struct {
	extent
	// family is its place in the matcher's families.
	family int
	// whole is its place among the matches that were kept, or -1.
	whole int
	// effort is the text's before the match was read, so that a second reading gives the same.
	effort logtext.Effort

	isRBAC, isPolicy, isOther, looksCutOff bool
}

// note adds the sighting of the match that was just read.
func (m *matcher) note(family int, effort logtext.Effort) {
	found := &m.reading.match
	whole := -1
	if len(m.whole) < m.batchSize {
		whole = len(m.whole)
		m.whole = append(m.whole, *found)
	}
	m.sightings = append(m.sightings, sighting{
		extent: found.extent, family: family, whole: whole, effort: effort,
		isRBAC:      found.Kind == KindRBAC,
		isPolicy:    found.Kind == KindAdmissionPolicy,
		isOther:     found.Kind == KindOther,
		looksCutOff: found.looksCutOff(),
	})
}

// matchOf returns a sighting's match, which is valid until the matcher's next call.
func (m *matcher) matchOf(t *logtext.Text, s *sighting) *match {
	if s.whole >= 0 {
		return &m.whole[s.whole]
	}
	t.Effort = s.effort
	m.readAt(t, s.family, s.opening)
	return &m.reading.match
}

// matchesOf returns copies of the sightings' matches, which are valid until its next call.
func (m *matcher) matchesOf(t *logtext.Text, sightings []sighting) []match {
	m.batch = slices.Grow(m.batch[:0], len(sightings))
	for i := range sightings {
		m.batch = append(m.batch, *m.matchOf(t, &sightings[i]))
		// The context edits this in place, and a match at a batch's edge is in the next one too.
		m.batch[i].Missing = slices.Clone(m.batch[i].Missing)
	}
	return m.batch
}
