package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rbactriage/rbactriage/suggest"
)

const jsonVersion = 1

// orEmpty keeps a list from being written as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

func indentedJSON(out Writer, plan suggest.Plan) { writeJSON(out, plan, "  ") }

// jsonLines gives each finding a line, with its own part of the plan.
func jsonLines(out Writer, plan suggest.Plan) {
	for i := range plan.Findings {
		writeJSON(out, plan.Findings[i].Own(), "")
	}
	hintLines(out, plan)
}

// writeJSON writes the document that docs/json.md describes.
func writeJSON(out Writer, plan suggest.Plan, indent string) {
	document := startDocument(out, indent)
	document.field("version", jsonVersion)
	listField(document, "findings", plan.Findings)
	listField(document, "fixes", plan.Fixes)
	sequenceField(document, "objects", plan.EachObject())
	listField(document, "hints", plan.Hints)
	if plan.Shrink != nil {
		document.field("shrink", plan.Shrink)
	}
	document.end()
}

// escapeUnprintable is needed because JSON allows raw C1 controls and direction overrides, which a terminal would obey.
func escapeUnprintable(rest string) string {
	var out strings.Builder
	for {
		at := strings.IndexFunc(rest, func(r rune) bool { return r > '~' && !unicode.IsPrint(r) })
		if at < 0 {
			return out.String() + rest
		}
		r, size := utf8.DecodeRuneInString(rest[at:])
		out.WriteString(rest[:at])
		for _, unit := range utf16.Encode([]rune{r}) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
		rest = rest[at+size:]
	}
}
