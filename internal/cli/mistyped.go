package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

// checkNotMistyped refuses a first argument that is no file, and is nearly a command.
func checkNotMistyped(root *cobra.Command, args []string) error {
	if len(args) == 0 || strings.ContainsAny(args[0], `./\`) || args[0] == "" || args[0] == "-" {
		return nil
	}
	if _, err := os.Lstat(args[0]); err == nil {
		return nil
	}
	meant := nearest(root, args[0])
	for _, sub := range root.Commands() {
		// As in "rbactriage undo".
		if inner, _, err := sub.Find(args[:1]); meant == "" && err == nil && inner != sub {
			meant = inner.CommandPath()
		}
	}
	if meant == "" {
		return nil
	}
	return fmt.Errorf("%q is neither a file nor a command; did you mean %s?", args[0], meant)
}

// onlySubcommands is for a command that takes no argument of its own.
func onlySubcommands(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if meant := nearest(cmd, args[0]); meant != "" {
		return fmt.Errorf("%s has no command %q; did you mean %s?", cmd.Name(), args[0], meant)
	}
	return fmt.Errorf("%s has no command %q; see %s --help", cmd.Name(), args[0], cmd.CommandPath())
}

// nearest gives the subcommand that the fewest edits lead to, or "".
func nearest(cmd *cobra.Command, typed string) string {
	for edits := 1; edits <= 2; edits++ {
		cmd.SuggestionsMinimumDistance = edits
		for _, name := range cmd.SuggestionsFor(typed) {
			// Two edits make "pods" of "logs", which is a likely name for a folder. Swapped letters are two as well.
			if edits == 1 || len(typed) > len("logs") || strings.Trim(typed, name) == "" {
				return cmd.CommandPath() + " " + name
			}
		}
	}
	return ""
}
