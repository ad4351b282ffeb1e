package frame

import (
	"bytes"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// An export is one line of JSON with many records in an array:
//
//	{"events":[{"message":"…"},{"message":"…"}]}

// entryKeys are those under which CloudWatch, Azure, Loki, Elasticsearch and kubectl put one record for each element.
var entryKeys = []string{`"events":`, `"logEvents":`, `"records":`, `"results":`, `"values":`, `"items":`, `"entries":`, `"hits":`, `"rows":`}

// exportOpenings begin the exports whose array is not their first member.
var exportOpenings = []string{`{"messageType"`, `{"status"`, `{"apiVersion"`, `{"kind":"EventList"`, `{"streams"`, `{"took"`, `{"tables"`}

// readEntries reports each entry that holds a clue as a record of its own.
func (s *Stream) readEntries(entries [][]byte, line Line) {
	for _, entry := range entries {
		if !s.finder.Contains(entry) {
			continue
		}
		line.Content = entry
		s.record.reset(Entry)
		s.record.add(line, logtext.LineBreak)
		s.record.lastReported = line.Number - 1 // The entries share one line.
		s.reader.Search(&s.record)
		s.report()
	}
	s.buffer.ledger.setRead(&line)
}

// exportEntries splits an export into its records. It returns nil for any
// other line. The JSON may be cut off, so no decoder can do this.
func exportEntries(content []byte) (entries [][]byte) {
	if !isExport(content) {
		return nil
	}
	const outsideArray = -1
	// entryDepth is the depth at which entries open, while inside an array of them.
	depth, entryDepth, entryStart := 0, outsideArray, 0
	for i := 0; i < len(content); i++ {
		switch content[i] {
		case '"':
			i = closingQuote(content, i)
		case '[', '{':
			if depth == entryDepth {
				entryStart = i
			}
			depth++
			if entryDepth < 0 && opensEntries(content, i) {
				entryDepth = depth
			}
		case ']', '}':
			depth--
			if depth == entryDepth && depth > 0 {
				entries = append(entries, content[entryStart:i+1])
			} else if depth < entryDepth {
				entryDepth = outsideArray
			}
		}
	}
	endsInsideEntry := entryDepth > 0 && depth > entryDepth
	if endsInsideEntry {
		entries = append(entries, content[entryStart:])
	}
	return entries
}

// isExport goes by the start of the line, since a logger's own record may have one of the entry keys further on.
func isExport(content []byte) bool {
	if ascii.HasPrefix(content, `[{"`) {
		return true
	}
	if !ascii.HasPrefix(content, `{"`) {
		return false
	}
	for _, opening := range exportOpenings {
		if ascii.HasPrefix(content, opening) {
			return true
		}
	}
	const longestFirstKey = 16
	firstKey, _, _ := bytes.Cut(content[:min(len(content), longestFirstKey)], []byte("["))
	return endsWithEntryKey(firstKey)
}

func opensEntries(content []byte, bracket int) bool {
	if content[bracket] != '[' {
		return false
	}
	return bracket == 0 || endsWithEntryKey(content[:bracket])
}

func endsWithEntryKey(before []byte) bool {
	before = bytes.TrimRight(before, " ")
	for _, key := range entryKeys {
		if ascii.HasSuffix(before, key) {
			return true
		}
	}
	return false
}

// closingQuote returns the end of the JSON string that opens at a position, or of the content if it is cut off.
func closingQuote(content []byte, open int) int {
	for i := open + 1; i < len(content); i++ {
		switch content[i] {
		case '"':
			return i
		case '\\':
			i++
		}
	}
	return len(content)
}
