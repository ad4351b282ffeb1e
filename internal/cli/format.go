package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/internal/report"
)

// formatFlag is the value of -o.
type formatFlag struct{ chosen *report.Format }

func formatUsage() string {
	names := report.Names()
	last := len(names) - 1
	return fmt.Sprintf("%s or %s (default: the TUI on a terminal, else %s)", strings.Join(names[:last], ", "), names[last], report.Default().Name)
}

func (f *formatFlag) Set(name string) error {
	at := slices.Index(report.Names(), name)
	if at < 0 {
		return fmt.Errorf("must be one of %s", strings.Join(report.Names(), ", "))
	}
	f.chosen = report.Formats[at]
	return nil
}

func (f *formatFlag) String() string {
	if !f.isSet() {
		return ""
	}
	return f.chosen.Name
}

func (*formatFlag) Type() string { return "format" }

func (f *formatFlag) isSet() bool { return f.chosen != nil }

func (f *formatFlag) format() *report.Format { return cmp.Or(f.chosen, report.Default()) }
