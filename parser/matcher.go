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
	matches []match
	reading reading
}

// read returns the denials in a text, in order. plain is the text's bytes.
// unsettled is the first opening whose result could change if the text were longer, or -1.
func (m *matcher) read(t *logtext.Text, plain []byte) (matches []match, unsettled int) {
	m.matches = m.matches[:0]
	m.present = m.finder.GroupsIn(plain, m.present)
	unsettled = -1
	for _, place := range m.present {
		family := &m.families[place]
		for _, opening := range family.openings {
			for at := t.Find(0, opening); at >= 0; at = t.Find(at+1, opening) {
				if insideWord(t, at) || m.covers(at) {
					continue
				}
				settled := m.try(t, family, at)
				if !settled && (unsettled < 0 || at < unsettled) {
					unsettled = at
				}
			}
		}
	}
	m.dropShadowed()
	return m.matches, unsettled
}

func insideWord(t *logtext.Text, at int) bool {
	return ascii.IsAlnum(t.At(at)) && ascii.IsAlnum(t.At(at-1))
}

// try has a family read at one opening, and keeps what it finds. It reports whether a longer text would give the same.
func (m *matcher) try(t *logtext.Text, family *family, opening int) (settled bool) {
	t.TouchedEnd = false
	r := &m.reading
	*r = reading{Cursor: t.CursorAt(opening), details: r.details}
	r.Kind = family.kind
	r.KnownPhrases = family.phrases
	r.start, r.opening = opening, opening
	isMessage := family.read(r)
	if !isMessage {
		return !t.TouchedEnd
	}
	r.end = r.Pos
	r.sealed = max(r.sealed, opening+1)
	r.Message = shownMessage(t.Plain[r.start:r.end])
	m.matches = append(m.matches, r.match)

	// The cut may be only the window's, falling inside an escape.
	if r.looksCutOff() && nearOpenEnd(t, r.end) {
		return false
	}
	return !t.TouchedEnd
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
	for i := max(0, len(m.matches)-latest); i < len(m.matches); i++ {
		if at >= m.matches[i].start && at < m.matches[i].sealed {
			return true
		}
	}
	return false
}

// dropShadowed sorts the matches, and removes those that begin inside
// another's prefix or values. Of two with one prefix, the earlier family wins.
func (m *matcher) dropShadowed() {
	if len(m.matches) < 2 {
		return
	}
	slices.SortStableFunc(m.matches, func(a, b match) int { return cmp.Compare(a.start, b.start) })
	kept := m.matches[:1]
	for _, next := range m.matches[1:] {
		last := &kept[len(kept)-1]
		if next.start >= last.sealed && !next.echoes(last) && !next.isCauseOf(last) {
			kept = append(kept, next)
		}
	}
	m.matches = kept
}

// echoes recognises OpenShift 3 repeating a denial, without its prefix, as that denial's reason:
//
//	pods "p" is forbidden: User "u" cannot get pods in the namespace "n": User "u" cannot get pods in project "n"
func (m *match) echoes(outer *match) bool {
	if m.Kind != KindRBAC || outer.Kind != KindRBAC {
		return false
	}
	hasPrefix := m.start != m.opening
	return !hasPrefix && m.start < outer.end
}
