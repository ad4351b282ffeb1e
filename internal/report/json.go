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

// document is what docs/json.md describes.
type document struct {
	Version  int               `json:"version"`
	Findings []suggest.Finding `json:"findings"`
	Fixes    []suggest.Fix     `json:"fixes"`
	Objects  []suggest.Object  `json:"objects"`
	Hints    []suggest.Hint    `json:"hints"`
	Shrink   *suggest.Shrink   `json:"shrink,omitempty"`
}

// orEmpty keeps a list from being written as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

func indentedJSON(plan suggest.Plan) string { return encodeJSON(plan, "  ") }

// jsonLines gives each finding a line, with its own part of the plan.
func jsonLines(plan suggest.Plan) string {
	var out strings.Builder
	for i := range plan.Findings {
		out.WriteString(encodeJSON(plan.Findings[i].Own(), ""))
	}
	return out.String() + hintLines(plan)
}

func encodeJSON(plan suggest.Plan, indent string) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	whole := document{Version: jsonVersion, Findings: orEmpty(plan.Findings), Fixes: orEmpty(plan.Fixes), Objects: orEmpty(plan.Objects()), Hints: orEmpty(plan.Hints), Shrink: plan.Shrink}
	_ = encoder.Encode(whole) // A plan is plain data, and a Builder cannot fail.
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
