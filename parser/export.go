package parser

import (
	"bytes"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
)

// entryArrays are the keys under which CloudWatch, Azure, Loki, Elasticsearch and kubectl put one record for each element.
var entryArrays = []string{`"events":`, `"logEvents":`, `"records":`, `"results":`, `"values":`, `"items":`, `"entries":`, `"hits":`, `"rows":`}

// exportEntries splits a line that holds a whole JSON export into its records.
// It returns nil for any other line. The JSON may be cut off, so no decoder can do this.
func exportEntries(content []byte) (entries [][]byte) {
	if !isExport(content) {
		return nil
	}
	depth, arrayDepth, start := 0, -1, 0
	for i := 0; i < len(content); i++ {
		switch content[i] {
		case '"':
			for i++; i < len(content) && content[i] != '"'; i++ {
				if content[i] == '\\' {
					i++
				}
			}
		case '[', '{':
			if depth == arrayDepth {
				start = i
			}
			if depth++; arrayDepth < 0 && content[i] == '[' && (i == 0 || followsEntryKey(content[:i])) {
				arrayDepth = depth
			}
		case ']', '}':
			if depth--; depth == arrayDepth && depth > 0 {
				entries = append(entries, content[start:i+1])
			} else if depth < arrayDepth {
				arrayDepth = -1
			}
		}
	}
	if arrayDepth > 0 && depth > arrayDepth {
		entries = append(entries, content[start:])
	}
	return entries
}

func isExport(content []byte) bool {
	if ascii.HasPrefix(content, `[{"`) {
		return true
	}
	if !ascii.HasPrefix(content, `{"`) {
		return false
	}
	// A logger's own record may have such a key too, but it does not begin like an export.
	for _, opening := range []string{`"messageType"`, `"status"`, `"apiVersion"`, `"kind":"EventList"`, `"streams"`, `"took"`, `"tables"`} {
		if ascii.HasPrefix(content[1:], opening) {
			return true
		}
	}
	first, _, _ := bytes.Cut(content[:min(len(content), 16)], []byte("["))
	return followsEntryKey(first)
}

func followsEntryKey(before []byte) bool {
	before = bytes.TrimRight(before, " ")
	for _, key := range entryArrays {
		if ascii.HasSuffix(before, key) {
			return true
		}
	}
	return false
}
