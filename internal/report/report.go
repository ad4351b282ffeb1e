// Package report writes a plan in each output format. It decides nothing, opens no file, and
// passes all text that may come from a log through package safe.
package report

import "github.com/rbactriage/rbactriage/suggest"

// Format is a value of -o.
type Format struct {
	Name string
	// Render gives the whole output. It is nil for a format that is only the patch.
	Render func(suggest.Plan) string
	// WithPatch, if set, takes its place where there are manifests to patch.
	WithPatch func(suggest.Plan, Patch) string
	// Cautions says where the output has a fix's warnings and assumptions.
	Cautions Placement
	// Streams says that each finding can be printed by itself, as soon as it is found.
	Streams bool
}

// Placement says how well an output shows the cautions, and so whether stderr must repeat them.
type Placement int

// The placements.
const (
	Nowhere Placement = iota
	// InComments are seen on a terminal, and lost in a pipe.
	InComments
	InFull
)

// Formats is the one list of outputs. The flag, its help, its completion and the tests all read it. The first is the default.
var Formats = []*Format{
	{Name: "yaml", Render: YAML, Cautions: InComments},
	{Name: "json", Render: indentedJSON, Cautions: InFull},
	{Name: "jsonl", Render: jsonLines, Cautions: InFull, Streams: true},
	{Name: "text", Render: text, Cautions: InFull},
	{Name: "kubectl", Render: kubectlCommands, Cautions: InComments},
	{Name: "kubebuilder", Render: kubebuilderMarkers, Cautions: InComments},
	{Name: "diff", WithPatch: func(_ suggest.Plan, patch Patch) string { return patch.Diff }},
	{Name: "markdown", Render: markdownAlone, WithPatch: markdown, Cautions: InFull},
}

// Default is what is printed without -o, and when the TUI quits.
func Default() *Format { return Formats[0] }

// IsPatch reports whether the output is a patch to the manifests.
func (f *Format) IsPatch() bool { return f.Render == nil }

// Names lists the values of -o.
func Names() []string {
	names := make([]string, len(Formats))
	for i, format := range Formats {
		names[i] = format.Name
	}
	return names
}
