// Package corpus holds labelled examples of denials. They are the parser's tests, and some are the demo's input.
//
// Each file in examples/ is a txtar archive. A section is one example: its input, then a line "=>" and one
// label for each finding. The examples were written or recorded for this project, and are model-labelled.
package corpus

import (
	"embed"
	"io/fs"
	"strings"

	"golang.org/x/tools/txtar"
)

//go:embed examples
var files embed.FS

// Example is an input and what it should give.
type Example struct {
	Name, Input string
	// Labels has one line for each finding: its kind, then KEY=VALUE for each JSON key that matters, separated by " | ".
	Labels []string
	// Demo says that `rbactriage demo` shows it.
	Demo bool
}

// Examples returns all the examples, in a fixed order.
func Examples() []Example {
	var all []Example
	names, _ := fs.Glob(files, "examples/*.txtar") // The pattern is valid and the files are embedded.
	for _, name := range names {
		content, _ := files.ReadFile(name)
		for _, section := range txtar.Parse(content).Files {
			input, labels, _ := strings.Cut(string(section.Data), "\n=>\n")
			all = append(all, Example{
				Name: section.Name, Input: input + "\n", Demo: name == "examples/demo.txtar",
				Labels: strings.FieldsFunc(labels, func(r rune) bool { return r == '\n' }),
			})
		}
	}
	return all
}
