package parser

import (
	"bytes"
	"slices"
	"strings"
)

// An outline is YAML or indented JSON, read by its indentation alone.

// outlineRow is the shape of one line.
type outlineRow struct {
	// indent is the key's column. In a list's item it lies after the dash.
	indent int
	item   bool
	key    []byte
}

func rowOf(content []byte) outlineRow {
	rest := bytes.TrimLeft(content, " \t")
	row := outlineRow{indent: len(content) - len(rest)}
	if rest, row.item = bytes.CutPrefix(rest, []byte("- ")); row.item {
		row.indent += 2
	}
	for i, c := range rest[:min(len(rest), 80)] {
		if c == ':' && (i+1 == len(rest) || rest[i+1] == ' ') {
			row.key = bytes.Trim(rest[:i], `"`)
		}
		if !isAlnum(c) && !oneOf(c, `"./-_@`) {
			break
		}
	}
	return row
}

func (r outlineRow) keyIs(keys ...string) bool { return slices.Contains(keys, string(r.key)) }

// plainBlock is a mapping that turned out to be no record, so that its other lines need not be checked.
type plainBlock struct{ level, until int }

// gatherDocument fills the window with the event, audit entry or object whose
// message is on the given line, if there is one. ended is false if the input ran out first.
func (s *Scanner) gatherDocument(at line) (found, ended bool) {
	field, ok := s.messageField(at)
	if !ok || at.number <= s.plain.until && rowOf(field.content).indent == s.plain.level {
		return false, false
	}
	var innermost plainBlock
	for range maxFieldDepth + 1 {
		level := rowOf(field.content).indent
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
	start := rowOf(l.content)
	var ok bool
	for row, folds := start, 0; folds < maxFolds; folds++ {
		if row.keyIs("message", "note", "reason", "authorization.k8s.io/decision") && (folds == 0 || row.indent < start.indent) {
			return l, true
		}
		if start.indent == 0 || row.indent < start.indent {
			break
		}
		if l, ok = s.lineBefore(l); !ok {
			break
		}
		row = rowOf(l.content)
	}
	return l, false
}

// blockTop climbs to the first line of the mapping whose keys are at level, and finds a key of the mapping around it.
func (s *Scanner) blockTop(l line, level int) (top, parent line, hasParent bool) {
	top, inside := l, true
	var ok bool
	for {
		row := rowOf(l.content)
		switch {
		case row.indent < level && row.key != nil:
			return top, l, true
		case row.indent < level || row.indent == level && row.key == nil && level == 0:
			inside = false
		case inside && row.indent == level:
			top, inside = l, !row.item && (level > 0 || !row.keyIs("apiVersion"))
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
		row := rowOf(l.content)
		blank := len(bytes.TrimSpace(l.content)) == 0
		next := row.indent == level && (row.item || level == 0 && (row.key == nil || row.keyIs("apiVersion") && l.start > candidate.start))
		if l.start > top.start && (row.indent < level && !blank || next) {
			break
		}
		s.window.add(l, lineBreak)
		if row.indent == level {
			hasKind, hasSpec = hasKind || row.keyIs("kind"), hasSpec || row.keyIs("spec")
			isRecord = isRecord || hasKind && hasSpec || row.keyIs("involvedObject", "regarding", "auditID", "AuditId", "protoPayload")
		}
		if l, ok = s.lineAfter(l, expectMore); !ok {
			return isRecord, false
		}
	}
	return isRecord, true
}

// outlineFields reads the window as one mapping.
func (w *window) outlineFields(t *text) fields {
	type ancestor struct {
		indent int
		path   string
	}
	f := newFields(t)
	var stack []ancestor
	scalar, scalarIndent := "", 0
	for i, start := 0, 0; i < len(w.lines) && start <= len(t.s); i++ {
		end := len(t.s)
		if n := strings.IndexByte(t.s[start:], lineBreak); n >= 0 {
			end = start + n
		}
		row := rowOf(w.lines[i].content)
		if scalar != "" && row.indent > scalarIndent {
			f.spans[scalar] = span{f.spans[scalar].start, end}
		} else if colon := strings.IndexByte(t.s[start:end], ':'); row.key != nil && colon >= 0 {
			stack = slices.DeleteFunc(stack, func(a ancestor) bool { return a.indent >= row.indent })
			path := strings.ToLower(string(row.key))
			if len(stack) > 0 {
				path = stack[len(stack)-1].path + "." + path
			}
			value := t.trimmedValue(span{start + colon + 1, end})
			if scalar = ""; value.start == value.end || t.s[value.start:value.end] == "null" && t.s[value.start-1] == ' ' || oneOf(t.s[value.start], "{[") && value.end-value.start <= 2 {
				stack = append(stack, ancestor{row.indent, path})
			} else if _, seen := f.spans[path]; !seen {
				f.spans[path], scalar, scalarIndent = value, path, row.indent
			}
		}
		start = end + 1
	}
	return f
}

func (t *text) trimmedValue(s span) span {
	value := strings.TrimLeft(t.s[s.start:s.end], ` "'`)
	s.start = s.end - len(value)
	s.end = s.start + len(strings.TrimRight(strings.TrimSuffix(value, ","), `"'`))
	return s
}
