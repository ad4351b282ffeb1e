package parser

import (
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/internal/builtin"
)

// withOutline adds what the YAML or indented JSON in the window says about its denials.
func (s *Scanner) withOutline(t *text, matches []match) []match {
	f := s.window.outlineFields(t)
	if entry, ok := readAuditEntry(f); ok {
		return s.fromAudit(&entry, matches, 0)
	}
	for i := range matches {
		m := &matches[i]
		m.takeContext(t.s[t.lineStart(m.start):t.lineEnd(m.end)], t.s[max(0, m.start-maxValue):m.start])
		m.takeObject(f)
	}
	return matches
}

// withRecord adds what the lines around each match say about it.
func (s *Scanner) withRecord(t *text, matches []match) []match {
	// A long line with a crowd of messages is many records run together, and each gets only the text next to it.
	const crowd = 32
	if strings.Contains(t.s, "udit") {
		matches = s.withAuditLines(t, matches)
	}
	for i := range matches {
		m := &matches[i]
		if m.audited {
			continue
		}
		record := t.recordAround(matches, i)
		if len(matches) > crowd && record.end-record.start > lineReach {
			record = span{max(record.start, m.start-shortProse), min(record.end, m.end+shortProse)}
		}
		m.takeContext(t.s[record.start:record.end], t.s[record.start:m.start])
		if m.Kind == KindRBAC {
			continue
		}
		if f, ok := jsonFields(t.slice(record), `"involvedObject"`, `"regarding"`); ok {
			m.takeObject(f)
		}
		if i+1 < len(matches) && matches[i+1].start < m.end {
			m.takeNested(&matches[i+1].Denial)
		}
	}
	return matches
}

// withAuditLines replaces the matches on each line that is an audit entry with that entry's denials.
func (s *Scanner) withAuditLines(t *text, matches []match) []match {
	var all []match
	for start := 0; start < len(t.s); {
		end := len(t.s)
		if n := strings.IndexAny(t.s[start:], "\n\f"); n >= 0 {
			end = start + n
		}
		n := 0
		for n < len(matches) && matches[n].opening < end {
			n++
		}
		here := matches[:n:n]
		f, found := jsonFields(t.slice(span{start, end}), `"auditID"`, `"AuditId"`, `"protoPayload"`)
		// An entry that a terminal wrapped has messages that run past the line, and is read as plain text.
		if found && s.window.lineAt(t, start).number > s.consumed && (n == 0 || here[n-1].end <= end) {
			if entry, ok := readAuditEntry(f); ok {
				entry.message = span{entry.message.start + start, entry.message.end + start}
				here = s.fromAudit(&entry, here, start)
			}
		}
		all, matches, start = append(all, here...), matches[n:], end+1
	}
	return all
}

func (s *Scanner) fromAudit(entry *auditEntry, matches []match, at int) []match {
	matches = entry.denials(matches, at)
	if len(matches) == 0 || !s.requests.firstSight(entry.id) {
		return nil
	}
	for i := range matches {
		matches[i].audited = true
	}
	return matches
}

func (t *text) slice(s span) *text { return &text{s: t.s[s.start:s.end], depth: t.depth[s.start:]} }

// recordAround returns the lines of match i. If these were wrapped, it takes in the lines around them, short of other matches.
func (t *text) recordAround(matches []match, i int) span {
	m := &matches[i]
	record := span{t.lineStart(m.start), t.lineEnd(m.end)}
	floor, ceiling := max(0, record.start-maxValue), min(len(t.s), record.end+maxValue)
	if i > 0 {
		floor = max(floor, t.lineEnd(matches[i-1].end))
	}
	if i+1 < len(matches) {
		ceiling = min(ceiling, t.lineStart(matches[i+1].start))
	}
	wrapped := strings.IndexByte(t.s[m.start:m.end], lineBreak) >= 0
	if floor < record.start && (wrapped || t.at(record.start-2) == ':') {
		record.start = floor + strings.LastIndexByte(t.s[floor:record.start], recordEnd) + 1
	}
	if ceiling > record.end && wrapped {
		after, _, _ := strings.Cut(t.s[record.end:ceiling], string(recordEnd))
		record.end += len(after)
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
