package parser

import (
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
	"github.com/rbactriage/rbactriage/parser/internal/frame"
	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// outlineFields reads a text as one mapping. It has one row for each line.
func outlineFields(t *logtext.Text, rows []frame.Row) fields {
	type ancestor struct {
		indent int
		path   string
	}
	f := newFields(t)
	var stack []ancestor
	scalar, scalarIndent := "", 0
	for i, start := 0, 0; i < len(rows) && start <= len(t.Plain); i++ {
		end := len(t.Plain)
		if n := strings.IndexByte(t.Plain[start:], logtext.LineBreak); n >= 0 {
			end = start + n
		}
		row := rows[i]
		if scalar != "" && row.Indent > scalarIndent {
			f.spans[scalar] = logtext.Span{Start: f.spans[scalar].Start, End: end}
		} else if colon := strings.IndexByte(t.Plain[start:end], ':'); row.Key != nil && colon >= 0 {
			stack = slices.DeleteFunc(stack, func(a ancestor) bool { return a.indent >= row.Indent })
			path := strings.ToLower(string(row.Key))
			if len(stack) > 0 {
				path = stack[len(stack)-1].path + "." + path
			}
			value := trimmedValue(t, logtext.Span{Start: start + colon + 1, End: end})
			if scalar = ""; value.Start == value.End || t.Plain[value.Start:value.End] == "null" && t.Plain[value.Start-1] == ' ' || ascii.OneOf(t.Plain[value.Start], "{[") && value.End-value.Start <= 2 {
				stack = append(stack, ancestor{row.Indent, path})
			} else if _, seen := f.spans[path]; !seen {
				f.spans[path], scalar, scalarIndent = value, path, row.Indent
			}
		}
		start = end + 1
	}
	return f
}

func trimmedValue(t *logtext.Text, s logtext.Span) logtext.Span {
	value := strings.TrimLeft(t.Plain[s.Start:s.End], ` "'`)
	s.Start = s.End - len(value)
	s.End = s.Start + len(strings.TrimRight(strings.TrimSuffix(value, ","), `"'`))
	return s
}
