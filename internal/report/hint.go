package report

import (
	"strings"

	"github.com/rbactriage/rbactriage/internal/safe"
	"github.com/rbactriage/rbactriage/suggest"
)

// hintText gives the hints for reading.
func hintText(plan suggest.Plan) string {
	var out strings.Builder
	for _, hint := range plan.Hints {
		wrap(&out, "", safe.Line(hint.Summary))
	}
	return out.String()
}

// hintLines gives each hint a line of JSON.
func hintLines(plan suggest.Plan) string {
	var out strings.Builder
	for _, hint := range plan.Hints {
		out.WriteString(encodeJSON(suggest.Plan{Hints: []suggest.Hint{hint}}, ""))
	}
	return out.String()
}
