package parser

import (
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/internal/builtin"
	"github.com/rbactriage/rbactriage/parser/internal/frame"
	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// contextReader adds what a record says to the denials in it.
type contextReader struct {
	requests recentRequests
	// eventObject is set if the whole text is one event's message.
	eventObject Object
}

// withOutline adds what YAML or indented JSON says about its denials.
func (c *contextReader) withOutline(t *logtext.Text, rows []frame.Row, matches []match) []match {
	f := outlineFields(t, rows)
	if entry, ok := readAuditEntry(f); ok {
		return c.fromAudit(&entry, matches, 0)
	}
	for i := range matches {
		m := &matches[i]
		m.takeContext(t.Plain[t.LineStart(m.start):t.LineEnd(m.end)], t.Plain[max(0, m.start-logtext.MaxValue):m.start])
		m.takeObject(f)
	}
	return matches
}

// withRecord adds what the lines around each match say about it.
// isUnread reports whether a position lies on a line that no earlier record reported.
func (c *contextReader) withRecord(t *logtext.Text, matches []match, isUnread func(pos int) bool) []match {
	// A long line with a crowd of messages is many records run together, and each gets only the text next to it.
	const crowd = 32
	if strings.Contains(t.Plain, "udit") {
		matches = c.withAuditLines(t, matches, isUnread)
	}
	for i := range matches {
		m := &matches[i]
		if m.audited {
			continue
		}
		record := recordAround(t, matches, i)
		if len(matches) > crowd && record.End-record.Start > logtext.LineReach {
			record = logtext.Span{Start: max(record.Start, m.start-logtext.ShortProse), End: min(record.End, m.end+logtext.ShortProse)}
		}
		m.takeContext(t.Plain[record.Start:record.End], t.Plain[record.Start:m.start])
		if m.Kind == KindRBAC {
			continue
		}
		if c.eventObject.Kind != "" && m.Kind != KindUnauthenticated {
			m.About = c.eventObject
		}
		if f, ok := jsonFields(t.Slice(record), `"involvedObject"`, `"regarding"`); ok {
			m.takeObject(f)
		}
		if i+1 < len(matches) && matches[i+1].start < m.end {
			m.takeNested(&matches[i+1].Denial)
		}
	}
	return matches
}

// withAuditLines replaces the matches on each line that is an audit entry with that entry's denials.
func (c *contextReader) withAuditLines(t *logtext.Text, matches []match, isUnread func(pos int) bool) []match {
	var all []match
	for start := 0; start < len(t.Plain); {
		end := len(t.Plain)
		if n := strings.IndexAny(t.Plain[start:], "\n\f"); n >= 0 {
			end = start + n
		}
		n := 0
		for n < len(matches) && matches[n].opening < end {
			n++
		}
		here := matches[:n:n]
		f, found := jsonFields(t.Slice(logtext.Span{Start: start, End: end}), `"auditID"`, `"AuditId"`, `"protoPayload"`)
		// An entry that a terminal wrapped has messages that run past the line, and is read as plain text.
		if found && isUnread(start) && (n == 0 || here[n-1].end <= end) {
			if entry, ok := readAuditEntry(f); ok {
				entry.message = logtext.Span{Start: entry.message.Start + start, End: entry.message.End + start}
				here = c.fromAudit(&entry, here, start)
			}
		}
		all, matches, start = append(all, here...), matches[n:], end+1
	}
	return all
}

func (c *contextReader) fromAudit(entry *auditEntry, matches []match, at int) []match {
	matches = entry.denials(matches, at)
	if len(matches) == 0 || !c.requests.firstSight(entry.id) {
		return nil
	}
	for i := range matches {
		matches[i].audited = true
	}
	return matches
}

// recordAround returns the lines of match i. If these were wrapped, it takes in the lines around them, short of other matches.
func recordAround(t *logtext.Text, matches []match, i int) logtext.Span {
	m := &matches[i]
	record := logtext.Span{Start: t.LineStart(m.start), End: t.LineEnd(m.end)}
	floor, ceiling := max(0, record.Start-logtext.MaxValue), min(len(t.Plain), record.End+logtext.MaxValue)
	if i > 0 {
		floor = max(floor, t.LineEnd(matches[i-1].end))
	}
	if i+1 < len(matches) {
		ceiling = min(ceiling, t.LineStart(matches[i+1].start))
	}
	wrapped := strings.IndexByte(t.Plain[m.start:m.end], logtext.LineBreak) >= 0
	if floor < record.Start && (wrapped || t.At(record.Start-2) == ':') {
		record.Start = floor + strings.LastIndexByte(t.Plain[floor:record.Start], logtext.RecordEnd) + 1
	}
	if ceiling > record.End && wrapped {
		after, _, _ := strings.Cut(t.Plain[record.End:ceiling], string(logtext.RecordEnd))
		record.End += len(after)
	}
	return record
}

// takeObject reads the object that an Event is about, or the object whose status this is.
func (d *Denial) takeObject(f fields) {
	for _, parent := range []string{"involvedobject.", "regarding."} {
		if kind := f.get(parent + "kind"); kind != "" {
			d.About = Object{Group: groupOf(f.get(parent + "apiversion")), Kind: kind, Name: f.get(parent + "name"), Namespace: f.get(parent + "namespace")}
			return
		}
	}
	if kind := f.get("kind"); kind != "" && f.get("metadata.name") != "" {
		d.About = Object{Group: groupOf(f.get("apiversion")), Kind: kind, Name: f.get("metadata.name"), Namespace: f.get("metadata.namespace")}
	}
}

// takeNested uses the authorizer's denial that OpenShift 3 gives as an ownership denial's reason.
func (d *Denial) takeNested(inner *Denial) {
	if inner.Kind != KindRBAC || inner.Lacks(PartScope) || d.Kind != KindOwnerFinalizers && d.Kind != KindOwnerDelete {
		return
	}
	d.User, d.Namespace = inner.User, inner.Namespace
	if inner.Subresource == "finalizers" {
		d.Owner = Object{Group: inner.Group, Resource: inner.Resource}
	} else if inner.Resource == d.Resource && inner.Name == "" {
		inner.Name = d.Name
		inner.Missing = slices.DeleteFunc(inner.Missing, func(part Part) bool { return part == PartName })
	}
}

// settle draws conclusions from the object that the record is about.
func (d *Denial) settle() {
	about := d.About
	switch d.Kind {
	case KindUnauthenticated:
	case KindOwnerScope:
		// The garbage collector's event is about the child. A controller's log line is about the owner.
		if d.Owner.UID != "" && d.Resource == "" {
			d.Group, d.Name = about.Group, about.Name
			if about.Kind != "" {
				d.Resource, _ = builtin.Plural(about.Group, about.Kind)
			}
		} else if d.Owner.Kind == "" && d.Owner.UID == "" {
			d.Owner.Group, d.Owner.Kind, d.Owner.Name = about.Group, about.Kind, about.Name
		}
	default:
		if d.Kind == KindOwnerFinalizers && d.Owner == (Object{}) && about.Kind != "" {
			d.Owner = about
			d.assume(TopicOwner, about.Kind)
		}
		if d.Namespace == "" && about.Namespace != "" {
			d.Namespace = about.Namespace
			d.assume(TopicNamespace, about.Namespace)
		}
	}
}
