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

func encodeJSON(plan suggest.Plan, indent string) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(struct { // A plan is plain data, and a Builder cannot fail.
		Version int `json:"version"`
		suggest.Plan
	}{jsonVersion, plan})

	// JSON allows raw C1 controls and direction overrides, which a terminal would obey.
	var out strings.Builder
	for rest := encoded.String(); ; {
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
