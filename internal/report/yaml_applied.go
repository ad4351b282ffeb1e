package report

import (
	"strings"

	"github.com/rbactriage/rbactriage/internal/safe"
	"github.com/rbactriage/rbactriage/suggest"
)

// Batch is a plan whose objects are in a cluster.
type Batch struct {
	Context string
	Plan    suggest.Plan
}

// AppliedYAML gives the batches, each marked as applied, and then the plan that remains.
func AppliedYAML(batches []Batch, remaining suggest.Plan) string {
	if len(batches) == 0 {
		return YAML(remaining)
	}
	var parts []string
	for _, batch := range batches {
		parts = append(parts, "# APPLIED to context "+safe.Line(batch.Context)+". Commit it too, or the next cluster lacks it.\n"+YAML(batch.Plan))
	}
	applied, rest := strings.Join(parts, "---\n"), YAML(remaining)
	switch {
	case rest == "":
		return applied
	case len(remaining.Objects()) == 0:
		return applied + "\n# NOT APPLIED:\n" + rest
	}
	return applied + "---\n# NOT APPLIED:\n" + rest
}
