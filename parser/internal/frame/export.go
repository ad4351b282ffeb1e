package frame

import (
	"bytes"
	"slices"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
	"github.com/rbactriage/rbactriage/parser/internal/jsontext"
	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// An export is one line that holds records inside a log store's envelope:
//
//	{"data":[{"attributes":{RECORD}},{"attributes":{RECORD}}]}
//	{"events":[{"message":"ESCAPED RECORD"},{"message":"ESCAPED RECORD"}]}
//	RECORD <tab> RECORD
//
// No envelope is known by name. The splitter goes down through whatever holds a
// list or an audit entry, and stops at whatever looks like one record. It never
// goes into an audit entry, whose bodies are the requester's and may be forged.
// Any value may be cut off, and then runs to the end of the text.

// maxEnvelopes bounds the nesting, since each level scans its text again.
const maxEnvelopes = 16

// recordKeys show an object to be a logger's record or a Kubernetes object, whose lists are part of it.
var recordKeys = []string{"level", "msg", "ts", "severity", "spec", "involvedObject", "regarding"}

type splitter struct {
	// wanted reports whether some text holds a clue. The rest is dropped unread.
	wanted  func([]byte) bool
	records [][]byte
	// sawList says that the records had neighbours, wanted or not.
	sawList bool
}

// addText takes a line, or the text of a string.
func (s *splitter) addText(text []byte, depth int) {
	text = bytes.TrimSpace(text)
	fields := tabJoined(text)
	if fields == nil {
		s.addField(text, depth)
		return
	}
	s.sawList = true
	for _, field := range fields {
		if s.wanted(field) {
			s.addField(field, depth)
		}
	}
}

// addField takes text that may be a run of JSON values, or lead up to an audit entry.
func (s *splitter) addField(text []byte, depth int) {
	if !opensJSON(text) {
		entry, found := entryAfterPrefix(text)
		if !found {
			s.records = append(s.records, text)
			return
		}
		s.addValue(entry, depth)
		return
	}
	for {
		value := valueAt(text, 0)
		rest := bytes.TrimLeft(text[len(value):], " ,\r\n")
		if len(rest) > 0 && !opensJSON(rest) && !MentionsAudit(value) {
			s.records = append(s.records, text)
			return
		}
		s.addValue(value, depth)
		if !opensJSON(rest) {
			return
		}
		s.sawList = true
		text = rest
	}
}

func (s *splitter) addValue(value []byte, depth int) {
	if !s.wanted(value) {
		return
	}
	isAudit := depth < maxEnvelopes && MentionsAudit(value)
	switch {
	case isAudit && value[0] == '"':
		s.addString(value, depth)
	case isAudit && value[0] == '{':
		s.addAroundAudit(value, depth)
	case isAudit && value[0] == '[', s.holdsList(value, depth):
		s.sawList = true
		for _, child := range children(value) {
			s.addValue(child, depth+1)
		}
	default:
		s.records = append(s.records, value)
	}
}

func (s *splitter) addString(quoted []byte, depth int) {
	if jsontext.End(quoted, 0) == jsontext.Broken {
		quoted = slices.Concat(bytes.TrimRight(quoted, `\`), []byte{'"'})
	}
	text, ok := jsontext.Unquote(quoted)
	if !ok {
		s.records = append(s.records, quoted)
		return
	}
	s.addText(text, depth+1)
}

// addAroundAudit takes an object that is an audit entry, or has one somewhere inside.
func (s *splitter) addAroundAudit(object []byte, depth int) {
	if entry, ok := asAuditEntry(object); ok {
		s.records = append(s.records, entry)
		return
	}
	isEnvelope := false
	var columns [][]byte
	for _, child := range children(object) {
		if columns != nil && child[0] == '[' {
			s.addRows(columns, child, depth)
			return
		}
		if names := auditColumns(child); names != nil {
			columns = names
			continue
		}
		// Its other members are the store's labels, which may repeat the entry's message.
		if MentionsAudit(child) || s.holdsList(child, depth+1) {
			isEnvelope = true
			s.addValue(child, depth+1)
		}
	}
	if !isEnvelope {
		s.records = append(s.records, object)
	}
}

// holdsList reports whether a value is a list of records, or an envelope around one that is wanted.
func (s *splitter) holdsList(value []byte, depth int) bool {
	if depth >= maxEnvelopes || !ascii.OneOf(value[0], "{[") || bytes.IndexByte(value, '[') < 0 {
		return false
	}
	if value[0] == '[' {
		return s.isList(value)
	}
	found := false
	for key, child := range children(value) {
		if slices.Contains(recordKeys, string(key)) {
			return false
		}
		if !s.wanted(child) {
			continue
		}
		if string(key) == "message" && child[0] == '"' {
			return false
		}
		found = found || s.holdsList(child, depth+1)
	}
	return found
}

// isList is false for plain strings, which may be the lines of one message.
func (s *splitter) isList(array []byte) bool {
	for _, element := range children(array) {
		if element[0] != '"' {
			if ascii.OneOf(element[0], "{[") {
				return true
			}
			continue
		}
		if logtext.StartsRecord(element[1:]) || ascii.HasPrefix(element, `"{\"`) {
			return true
		}
	}
	return false
}

// tabJoined returns the fields of a line whose tabs part records, or nil. A logger's own tabs, as in zap's console format, do not.
func tabJoined(text []byte) (fields [][]byte) {
	if bytes.IndexByte(text, '\t') < 0 {
		return nil
	}
	isAudit := MentionsAudit(text)
	start := 0
	for at := 0; ; {
		length := bytes.IndexByte(text[at:], '\t')
		if length < 0 {
			break
		}
		at += length + 1
		if isAudit || startsNextRecord(text[start:], text[at:]) {
			fields = append(fields, text[start:at-1])
			start = at
		}
	}
	if fields == nil {
		return nil
	}
	return append(fields, text[start:])
}

// startsNextRecord is false for JSON after a record in another form, which is that record's own fields.
func startsNextRecord(record, next []byte) bool {
	if !logtext.StartsRecord(next) {
		return false
	}
	return next[0] != '{' || record[0] == '{'
}

// opensJSON is false for a bracket that only begins a logger's header.
func opensJSON(text []byte) bool {
	next := jsontext.At(text, jsontext.SkipSpace(text, 1))
	switch jsontext.At(text, 0) {
	case '{':
		return next == '"'
	case '[':
		return ascii.OneOf(next, `{["`)
	}
	return false
}

// valueAt returns the value that starts at a position, or all that is left if it is cut off.
func valueAt(text []byte, start int) []byte {
	end := jsontext.End(text, start)
	if end == jsontext.Broken {
		return text[start:]
	}
	return text[start:end]
}

// children yields the keys and values of an object, or the elements of an array.
func children(container []byte) func(yield func(key, value []byte) bool) {
	return func(yield func(key, value []byte) bool) {
		jsontext.Walk(container, 0, func(key []byte, start int) int {
			value := valueAt(container, start)
			if !yield(key, value) {
				return jsontext.Broken
			}
			return start + len(value)
		})
	}
}
