package report

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rbactriage/rbactriage/suggest"
)

const jsonVersion = 1

func indentedJSON(plan suggest.Plan) string { return encodeJSON(plan, "  ") }

// jsonLines gives each finding a line, with its own part of the plan.
func jsonLines(plan suggest.Plan) string {
	var out strings.Builder
	for i := range plan.Findings {
		out.WriteString(encodeJSON(plan.Findings[i].Own(), ""))
	}
	return out.String()
}

func encodeJSON(plan suggest.Plan, indent string) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(struct { // A plan is plain data, and a Builder cannot fail.
		Version int `json:"version"`
		suggest.Plan
	}{jsonVersion, plan})
	return escapeUnprintable(encoded.String())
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
