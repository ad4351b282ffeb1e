package parser

import (
	"strings"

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
	addOutline(t, f, matches, len(matches))
	return matches
}

// addOutline gives each match the context of an outline's fields. total counts the text's matches, of which these are a run.
func addOutline(t *logtext.Text, f fields, matches []match, total int) {
	for i := range matches {
		m := &matches[i]
		record := logtext.Span{Start: t.LineStart(m.start), End: t.LineEnd(m.end)}
		headStart := max(0, m.start-logtext.MaxValue)
		if isManyRecords(record, total) {
			record = m.nextTo(record)
			headStart = record.Start
		}
		m.takeContext(t.Plain[record.Start:record.End], t.Plain[headStart:m.start])
		m.takeObject(f)
		if m.Basis == BasisCreateCheck {
			m.takeStreamURL(linesAround(t, m))
		}
	}
}

// withRecord adds what the lines around each match say about it.
// isUnread reports whether a position lies on a line that no earlier record reported.
func (c *contextReader) withRecord(t *logtext.Text, matches []match, isUnread func(pos int) bool) []match {
	if strings.Contains(t.Plain, "udit") { // audit or Audit
		matches = c.withAuditLines(t, matches, isUnread)
	}
	c.addLines(t, matches, len(matches))
	return matches
}

// addLines gives each match the context of its lines. total counts the text's matches, of which these are a run.
func (c *contextReader) addLines(t *logtext.Text, matches []match, total int) {
	for i := range matches {
		m := &matches[i]
		if m.audited {
			continue
		}
		record := recordAround(t, matches, i)
		if isManyRecords(record, total) {
			record = m.nextTo(record)
		}
		m.takeContext(t.Plain[record.Start:record.End], t.Plain[record.Start:m.start])
		if m.Kind == KindRBAC {
			continue
		}
		if m.Basis == BasisCreateCheck {
			m.takeStreamURL(linesAround(t, m))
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
}

// linesAround returns the nearby text of a match's record, such as an exception that gives its URL on a line of its own.
func linesAround(t *logtext.Text, m *match) string {
	before := t.Plain[max(0, m.start-logtext.MaxValue):m.start]
	before = before[strings.LastIndexByte(before, logtext.RecordEnd)+1:]
	after, _, _ := strings.Cut(t.Plain[m.start:min(len(t.Plain), m.end+logtext.MaxValue)], string(logtext.RecordEnd))
	return before + after
}

// isManyRecords recognises a log whose line ends were lost. Each message in it gets only the text next to it.
func isManyRecords(record logtext.Span, messages int) bool {
	const maxMessagesInRecord = 32
	return messages > maxMessagesInRecord && record.End-record.Start > logtext.LineReach
}

// nextTo narrows a record to the text beside the match.
func (m *match) nextTo(record logtext.Span) logtext.Span {
	return logtext.Span{Start: max(record.Start, m.start-logtext.ShortProse), End: min(record.End, m.end+logtext.ShortProse)}
}

// withAuditLines replaces the matches on each line that is an audit entry with that entry's denials.
func (c *contextReader) withAuditLines(t *logtext.Text, matches []match, isUnread func(pos int) bool) []match {
	var all []match
	for start := 0; start < len(t.Plain); {
		line := logtext.Span{Start: start, End: len(t.Plain)}
		if n := strings.IndexAny(t.Plain[start:], "\n\f"); n >= 0 {
			line.End = start + n
		}
		n := 0
		for n < len(matches) && matches[n].opening < line.End {
			n++
		}
		onLine := matches[:n:n]
		matches = matches[n:]
		// An entry that a terminal wrapped has messages that run past the line, and is read as plain text.
		wrapped := n > 0 && onLine[n-1].end > line.End
		if !wrapped && isUnread(start) {
			onLine = c.withAuditLine(t, line, onLine)
		}
		all = append(all, onLine...)
		start = line.End + 1
	}
	return all
}

// auditKeys are the keys by which a line is known to be an audit entry.
var auditKeys = []string{`"auditID"`, `"AuditId"`, `"protoPayload"`}

func (c *contextReader) withAuditLine(t *logtext.Text, line logtext.Span, matches []match) []match {
	f, found := jsonFields(t.Slice(line), auditKeys...)
	if !found {
		return matches
	}
	entry, ok := readAuditEntry(f)
	if !ok {
		return matches
	}
	entry.message.Start += line.Start
	entry.message.End += line.Start
	return c.fromAudit(&entry, matches, line.Start)
}

func (c *contextReader) fromAudit(entry *auditEntry, matches []match, at int) []match {
	matches = entry.denials(matches, at)
	if len(matches) == 0 {
		return nil
	}
	isNew := c.requests.remember(entry.id)
	if !isNew {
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
	introducedAbove := t.At(record.Start-2) == ':'
	if floor < record.Start && (wrapped || introducedAbove) {
		record.Start = floor + strings.LastIndexByte(t.Plain[floor:record.Start], logtext.RecordEnd) + 1
	}
	if ceiling > record.End && wrapped {
		after, _, _ := strings.Cut(t.Plain[record.End:ceiling], string(logtext.RecordEnd))
		record.End += len(after)
	}
	return record
}
