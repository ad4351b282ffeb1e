package parser

import (
	"bytes"

	"github.com/rbactriage/rbactriage/parser/internal/frame"
	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// An outline is YAML or indented JSON, read by its indentation alone.

// plainBlock is a mapping that turned out to be no record, so that its other lines need not be checked.
type plainBlock struct{ level, until int }

// gatherDocument fills the window with the event, audit entry or object whose
// message is on the given line, if there is one. ended is false if the input ran out first.
func (s *Scanner) gatherDocument(at line) (found, ended bool) {
	field, ok := s.messageField(at)
	if !ok || at.number <= s.plain.until && frame.RowOf(field.content).Indent == s.plain.level {
		return false, false
	}
	var innermost plainBlock
	for range maxFieldDepth + 1 {
		level := frame.RowOf(field.content).Indent
		top, parent, hasParent := s.blockTop(field, level)
		s.window.reset()
		found, ended = s.gatherBlock(top, at, level)
		if found && s.window.last().end >= at.end || !ended && s.window.last().end >= at.end {
			return true, ended
		}
		if innermost.until == 0 {
			innermost = plainBlock{level, s.window.last().number}
		}
		if field = parent; !hasParent {
			break
		}
	}
	s.plain = innermost
	return false, false
}

// messageField returns the line with the key whose value is, or goes on, at this line.
func (s *Scanner) messageField(l line) (line, bool) {
	const maxFolds = 12
	start := frame.RowOf(l.content)
	var ok bool
	for row, folds := start, 0; folds < maxFolds; folds++ {
		if row.KeyIs("message", "note", "reason", "authorization.k8s.io/decision") && (folds == 0 || row.Indent < start.Indent) {
			return l, true
		}
		if start.Indent == 0 || row.Indent < start.Indent {
			break
		}
		if l, ok = s.lineBefore(l); !ok {
			break
		}
		row = frame.RowOf(l.content)
	}
	return l, false
}

// blockTop climbs to the first line of the mapping whose keys are at level, and finds a key of the mapping around it.
func (s *Scanner) blockTop(l line, level int) (top, parent line, hasParent bool) {
	top, inside := l, true
	var ok bool
	for {
		row := frame.RowOf(l.content)
		switch {
		case row.Indent < level && row.Key != nil:
			return top, l, true
		case row.Indent < level || row.Indent == level && row.Key == nil && level == 0:
			inside = false
		case inside && row.Indent == level:
			top, inside = l, !row.IsItem && (level > 0 || !row.KeyIs("apiVersion"))
		}
		if l, ok = s.lineBefore(l); !ok || level == 0 && !inside {
			return top, line{}, false
		}
	}
}

// gatherBlock adds the mapping's lines to the window, and reports whether it is a record that says more about a denial.
func (s *Scanner) gatherBlock(top, candidate line, level int) (isRecord, ended bool) {
	var hasKind, hasSpec, ok bool
	for l := top; l.start-candidate.end < history; {
		row := frame.RowOf(l.content)
		blank := len(bytes.TrimSpace(l.content)) == 0
		next := row.Indent == level && (row.IsItem || level == 0 && (row.Key == nil || row.KeyIs("apiVersion") && l.start > candidate.start))
		if l.start > top.start && (row.Indent < level && !blank || next) {
			break
		}
		s.window.add(l, logtext.LineBreak)
		if row.Indent == level {
			hasKind, hasSpec = hasKind || row.KeyIs("kind"), hasSpec || row.KeyIs("spec")
			isRecord = isRecord || hasKind && hasSpec || row.KeyIs("involvedObject", "regarding", "auditID", "AuditId", "protoPayload")
		}
		if l, ok = s.lineAfter(l, expectMore); !ok {
			return isRecord, false
		}
	}
	return isRecord, true
}

func (w *window) rows() []frame.Row {
	rows := make([]frame.Row, len(w.lines))
	for i := range w.lines {
		rows[i] = frame.RowOf(w.lines[i].content)
	}
	return rows
}
