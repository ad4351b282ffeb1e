package parser

import (
	"math"
	"slices"

	"github.com/rbactriage/rbactriage/parser/internal/frame"
	"github.com/rbactriage/rbactriage/parser/internal/jsontext"
	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// auditDenials finds the denials of whole audit entries. It searches only the server's message, and each distinct one only once.
type auditDenials struct {
	entry     jsonEntry
	unwrapper logtext.Unwrapper
	// known is keyed by a message as JSON has it.
	known   map[string][]match
	matches []match
}

// ReadAudit emits the denials of an audit entry, if it is whole.
func (r *recordReader) ReadAudit(record *frame.Record, text []byte) (ok bool) {
	matches, ok := r.auditMatches(text, 0)
	if !ok {
		return false
	}
	r.memo.stopRecording()
	r.emitNew(record, matches, newEmission(record, len(matches)))
	return true
}

// auditMatches places the denials at a position of the record. They are valid until the next call.
func (r *recordReader) auditMatches(text []byte, at int) (matches []match, ok bool) {
	read := &r.audit.entry
	end, isEntry := read.read(text)
	if !isEntry || !read.isWhole || !read.isSure() || jsontext.SkipSpace(text, end) < len(text) {
		return nil, false
	}
	entry := read.forDenials()
	matches = r.context.fromAudit(&entry, r.audit.matchesIn(read.message(), r.matcher.familyIndex), 0)
	for i := range matches {
		matches[i].start, matches[i].opening, matches[i].end = at, at, at
	}
	return matches, true
}

func (a *auditDenials) matchesIn(quoted []byte, families familyIndex) []match {
	const maxKnown = 2048
	if len(quoted) == 0 {
		return nil
	}
	found, isKnown := a.known[string(quoted)]
	if !isKnown {
		text := a.unwrapper.Unwrap(slices.Concat([]byte(`{"message":`), quoted, []byte{'}', logtext.RecordEnd}))
		search := newMatcher(families)
		sightings, _ := search.read(&text, a.unwrapper.Bytes())
		found = search.matchesOf(&text, sightings)
	}
	if !isKnown && len(quoted) <= logtext.MaxValue {
		if a.known == nil || len(a.known) == maxKnown {
			a.known = map[string][]match{}
		}
		a.known[string(quoted)] = found
	}
	a.matches = append(a.matches[:0], found...)
	for i := range a.matches {
		m := &a.matches[i]
		// The entry's context edits these in place.
		m.Missing, m.Assumed, m.Assumptions = slices.Clone(m.Missing), slices.Clone(m.Assumed), slices.Clone(m.Assumptions)
	}
	return a.matches
}

// message returns the server's answer. A response's body is the server's own words only if the request was refused.
func (e *jsonEntry) message() []byte {
	if e.Code == statusForbidden && len(e.bodyMessage) > len(e.statusMessage) {
		return e.bodyMessage
	}
	return e.statusMessage
}

const (
	statusUnauthorized = 401
	statusForbidden    = 403
)

// forDenials is for matches that were found in the message alone.
func (e *jsonEntry) forDenials() auditEntry {
	return auditEntry{
		id:              e.ID,
		decision:        e.Decision,
		uri:             e.URI,
		refused:         e.Code == statusForbidden,
		unauthenticated: e.Code == statusUnauthorized,
		reason:          reasonText(e.Reason),
		message:         logtext.Span{End: math.MaxInt},
		request: Denial{
			User: e.User, Groups: e.Groups, UserAgent: e.UserAgent, Verb: e.Verb, Group: e.Group, Resource: e.Resource,
			Subresource: e.Subresource, Name: e.Name, Namespace: e.Namespace, Path: e.Path,
		},
	}
}
