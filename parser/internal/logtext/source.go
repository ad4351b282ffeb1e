package logtext

import (
	"slices"
	"strings"
	"unicode"
)

// levels may differ between the lines of one writer.
var levels = []string{"debug", "info", "warn", "warning", "error"}

// SameSource reports whether a line starts with the names in another line's header.
// It needs no knowledge of the collector's format, since times and levels are not names:
//
//	shop op manager 09:00:01 TEXT
//	shop op manager 09:00:02
func SameSource(header, line string) bool {
	const longestHeader = 1024
	names := namesIn(header)
	if len(names) == 0 {
		return true
	}
	own := namesIn(line[:min(len(line), len(header)+longestHeader)])
	return len(own) >= len(names) && slices.Equal(own[:len(names)], names)
}

func namesIn(header string) []string {
	words := strings.FieldsFunc(header, separatesNames)
	return slices.DeleteFunc(words, func(word string) bool {
		hasLowerCase := strings.ContainsFunc(word, unicode.IsLower)
		return !hasLowerCase || slices.Contains(levels, strings.ToLower(strings.Trim(word, "[]")))
	})
}

func separatesNames(r rune) bool { return strings.ContainsRune(" \r:=,|\"{}", r) }
