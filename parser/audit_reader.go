package parser

import "bytes"

// auditReader emits the audit entries that are lines of plain JSON.
type auditReader struct {
	filter     AuditFilter
	emit       func(AuditEntry)
	entry      jsonEntry
	unfinished []byte
	lines      int
}

func newAuditReader(filter AuditFilter, emit func(AuditEntry)) *auditReader {
	return &auditReader{filter: filter, emit: emit}
}

func (r *auditReader) write(p []byte) {
	if r.filter.choosesNone() && r.lines > 0 {
		return
	}
	for line := range bytes.Lines(p) {
		r.unfinished = append(r.unfinished, line...)
		if line[len(line)-1] != '\n' {
			return
		}
		r.lines++
		_, isEntry := r.entry.read(r.unfinished)
		if isEntry && r.entry.isSure() && (r.lines == 1 || r.filter.chooses(&r.entry.AuditEntry)) {
			r.emit(r.entry.detached(r.lines))
		}
		r.unfinished = r.unfinished[:0]
	}
}
