package parser

import (
	"bytes"

	"github.com/rbactriage/rbactriage/parser/internal/frame"
	"github.com/rbactriage/rbactriage/parser/internal/jsontext"
)

// edgeReach is how much of each end of a block is searched for an entry.
const edgeReach = 8 << 10

// auditEdges finds an entry near each end of a block, without reading what lies between.
type auditEdges struct {
	entry jsonEntry
	// hasBegun says that there was an earlier block.
	hasBegun bool
}

// lineRange numbers the lines in which a block starts and ends, which saves counting those between.
type lineRange struct{ first, last int }

// find returns up to two entries. A block that is not from an audit log costs a search of its two ends.
func (a *auditEdges) find(block []byte, lines lineRange) []AuditEntry {
	isStart := !a.hasBegun
	a.hasBegun = true
	tailStart := max(0, len(block)-edgeReach)
	head, tail := block[:min(len(block), edgeReach)], block[tailStart:]
	if !frame.MentionsAudit(head) && !frame.MentionsAudit(tail) {
		return nil
	}
	if isStart && !a.isEntryAt(block, 0) {
		return a.findInExport(block)
	}
	var found []AuditEntry
	first := a.firstIn(block, len(head))
	if first >= 0 {
		found = append(found, a.entry.detached(lines.first+bytes.Count(block[:first], newline)))
	}
	if last := a.lastIn(block, max(tailStart, first+1)); last >= 0 {
		found = append(found, a.entry.detached(lines.last-bytes.Count(block[last:], newline)))
	}
	return found
}

var newline = []byte{'\n'}

func (a *auditEdges) firstIn(block []byte, before int) int {
	for at := range before {
		if block[at] == '{' && a.isEntryAt(block, at) {
			return at
		}
	}
	return -1
}

func (a *auditEdges) lastIn(block []byte, from int) int {
	for at := len(block) - 1; at >= from; at-- {
		if block[at] == '{' && a.isEntryAt(block, at) {
			return at
		}
	}
	return -1
}

// isEntryAt reads the object at a brace, which may be the start of a string.
func (a *auditEdges) isEntryAt(block []byte, brace int) bool {
	text := block[brace:min(len(block), brace+edgeReach)]
	if brace > 0 && block[brace-1] == '"' {
		quoted := block[brace-1 : brace+len(text)]
		end := jsontext.End(quoted, 0)
		if end == jsontext.Broken {
			return false
		}
		text, _ = jsontext.Unquote(quoted[:end])
	}
	_, isEntry := a.entry.read(text)
	return isEntry && a.entry.isWhole && a.entry.isSure()
}

// findInExport reads the start of a source in full, which is the only way for YAML and tables.
func (a *auditEdges) findInExport(block []byte) (found []AuditEntry) {
	const maxRead = 256 << 10
	reader := newAuditReader(AuditFilter{All: true}, func(entry AuditEntry) {
		found = append(found[:min(len(found), 1)], entry)
	})
	reader.write(block[:min(len(block), maxRead)], lineRange{})
	_ = reader.close() // The cut is this function's own.
	if len(block) < maxRead+edgeReach {
		return found
	}
	if last := a.lastIn(block, len(block)-edgeReach); last >= 0 {
		found = append(found[:min(len(found), 1)], a.entry.detached(1+bytes.Count(block[:last], newline)))
	}
	return found
}
