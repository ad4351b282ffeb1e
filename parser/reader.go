package parser

import (
	"slices"

	"github.com/rbactriage/rbactriage/parser/internal/frame"
	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// recordReader turns records into denials. It is the Scanner's [frame.Reader].
type recordReader struct {
	output  orderedOutput
	matcher matcher
	context contextReader
	memo    memo
	audit   auditDenials

	// The latest search gave either sightings in a text, or the denials of a line that was seen before.
	text      *logtext.Text
	sightings []sighting
	repeated  lineResult
	isRepeat  bool
}

// Search runs the families over the record, unless the memo knows it.
func (r *recordReader) Search(record *frame.Record) (unsettled int) {
	r.repeated, r.isRepeat = r.memo.lookUp(record)
	if r.isRepeat {
		return -1
	}
	text, plain := record.Unwrap()
	text.Folds = foldsIn(text, record)
	r.text = text
	r.sightings, unsettled = r.matcher.read(text, plain)
	if unsettled >= 0 {
		r.memo.stopRecording()
	}
	return unsettled
}

// AllWhole reports whether there are messages from a position on, and none looks cut off.
func (r *recordReader) AllWhole(from int, midLine bool) bool {
	if r.isRepeat {
		return r.repeated.allWhole
	}
	found := false
	for i := range r.sightings {
		m := &r.sightings[i]
		if m.end <= from {
			continue
		}
		if m.looksCutOff {
			return false
		}
		if m.isOther && midLine {
			return false // An unknown reason may be a known one whose second half is in the unfinished line.
		}
		found = true
	}
	return found
}

// Postpone forgets the messages that open on or after a line.
func (r *recordReader) Postpone(record *frame.Record, fromLine int) {
	r.sightings = slices.DeleteFunc(r.sightings, func(m sighting) bool {
		return record.LineAt(m.opening).Number >= fromLine
	})
}

// Report adds the record's context to its messages, and emits them.
func (r *recordReader) Report(record *frame.Record) {
	if r.isRepeat {
		r.emitRepeated(record)
		return
	}
	allWhole := r.AllWhole(0, false)
	if r.needsBatches(record) {
		r.emitInBatches(record)
	} else {
		matches := r.withContext(record, r.matcher.matchesOf(r.text, r.sightings))
		r.emitNew(record, matches, newEmission(record, len(matches)))
	}
	r.memo.store(allWhole)
}

// needsBatches is false for an audit entry, whose fields say which of all its messages count.
func (r *recordReader) needsBatches(record *frame.Record) bool {
	if len(r.sightings) <= r.matcher.batchSize {
		return false
	}
	if record.Shape == frame.Outline {
		_, isAudit := readAuditEntry(outlineFields(r.text, record.Rows()))
		return !isAudit && !containsAny(r.text.Plain, "auditID", "AuditId", "protoPayload")
	}
	return leastEscapedKey(r.text, auditKeys) < 0
}

// emitInBatches reads one more match on each side of a batch, since a match's context depends on its neighbours.
func (r *recordReader) emitInBatches(record *frame.Record) {
	total := len(r.sightings)
	state := newEmission(record, total)
	addContext := r.context.addLines
	if record.Shape == frame.Outline {
		f := outlineFields(r.text, record.Rows())
		addContext = func(t *logtext.Text, matches []match, total int) { addOutline(t, f, matches, total) }
	}
	for first := 0; first < total; first += r.matcher.batchSize {
		end := min(first+r.matcher.batchSize, total)
		from, to := max(first-1, 0), min(end+1, total)
		matches := r.matcher.matchesOf(r.text, r.sightings[from:to])
		addContext(r.text, matches, total)
		r.emitNew(record, matches[first-from:end-from], state)
	}
}

// Reach emits the denials that waited for the search to come to their line.
func (r *recordReader) Reach(line int) { r.output.reach(line) }

func (r *recordReader) emitRepeated(record *frame.Record) {
	line := record.LineAt(0).Number
	for i := range r.repeated.denials {
		d := &r.repeated.denials[i]
		d.Line = line
		record.MarkReported(line)
		record.MarkMessage(line)
		r.output.add(d)
	}
}

func (r *recordReader) withContext(record *frame.Record, matches []match) []match {
	if record.Shape == frame.Outline {
		return r.withOutline(record, matches)
	}
	return r.context.withRecord(r.text, matches, record.IsUnread)
}

func (r *recordReader) withOutline(record *frame.Record, matches []match) []match {
	at := 0
	if len(matches) > 0 {
		at = matches[0].start
	}
	if audited, ok := r.auditMatches(outlineAsJSON(record), at); ok {
		return audited
	}
	return r.context.withOutline(r.text, record.Rows(), matches)
}

// emission is what emitting a record's matches carries from one to the next.
type emission struct {
	reportedBefore int
	hasSeveral     bool
	seen           seenDenials
}

func newEmission(record *frame.Record, matches int) *emission {
	return &emission{reportedBefore: record.LastReported(), hasSeveral: matches > 1}
}

// emitNew emits the matches that no earlier record covered. One that its own lines repeat counts once.
func (r *recordReader) emitNew(record *frame.Record, matches []match, state *emission) {
	for i := range matches {
		m := &matches[i]
		openingLine := record.LineAt(m.opening)
		if openingLine.Number <= state.reportedBefore {
			continue
		}
		m.Line = record.LineAt(m.start).Number
		record.MarkMessage(m.Line)
		if state.hasSeveral {
			if state.seen == nil || m.Line > record.LastReported() {
				state.seen = seenDenials{}
			}
			isNew := state.seen.add(&m.Denial)
			if !isNew {
				continue
			}
		}
		record.MarkReported(record.LineAt(m.end).Number)
		if m.Kind != KindRBAC {
			m.takeDescribedObject(openingLine.Content, record.Upwards(openingLine))
			m.settle()
		}
		m.clipSlices()
		r.memo.record(&m.Denial)
		r.output.add(&m.Denial)
	}
}

// clipSlices makes an append by the caller copy, since denials from the memo share their slices.
func (d *Denial) clipSlices() {
	d.Missing = slices.Clip(d.Missing)
	d.Assumed = slices.Clip(d.Assumed)
	d.Assumptions = slices.Clip(d.Assumptions)
}

// seenDenials holds the denials of a run of lines that their messages tie together.
type seenDenials map[string]bool

func (s seenDenials) add(d *Denial) (isNew bool) {
	if d.Kind == KindUnauthenticated && len(s) > 0 {
		return false // Clients word one 401 in several ways at once.
	}
	key := string(d.appendKey(nil)) + d.Name
	isNew = !s[key]
	s[key] = true
	return isNew
}
