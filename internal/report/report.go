// Package report writes a plan in each output format. It decides nothing, and
// passes all text that may come from a log through package safe.
package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/suggest"
)

// Format is a value of -o.
type Format string

// The formats.
const (
	FormatYAML        Format = "yaml"
	FormatJSON        Format = "json"
	FormatJSONL       Format = "jsonl"
	FormatText        Format = "text"
	FormatKubectl     Format = "kubectl"
	FormatKubebuilder Format = "kubebuilder"
	FormatDiff        Format = "diff"
)

// Formats lists the values of -o.
var Formats = []string{"yaml", "json", "jsonl", "text", "kubectl", "kubebuilder", "diff"}

// Set implements pflag.Value.
func (f *Format) Set(value string) error {
	if !slices.Contains(Formats, value) {
		return fmt.Errorf("must be one of %s", strings.Join(Formats, ", "))
	}
	*f = Format(value)
	return nil
}

func (f *Format) String() string { return string(*f) }

// Type implements pflag.Value.
func (*Format) Type() string { return "format" }

var renderers = map[Format]func(suggest.Plan) string{
	FormatYAML:        YAML,
	FormatJSON:        func(plan suggest.Plan) string { return encodeJSON(plan, "  ") },
	FormatJSONL:       func(plan suggest.Plan) string { return encodeJSON(plan, "") },
	FormatText:        text,
	FormatKubectl:     kubectlCommands,
	FormatKubebuilder: kubebuilderMarkers,
}

// Write prints a plan. [FormatDiff] needs the manifests too, and comes from package patch.
func Write(w io.Writer, format Format, plan suggest.Plan) error {
	_, err := io.WriteString(w, renderers[format](plan))
	return err
}
