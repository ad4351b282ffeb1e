package cli

import (
	"bufio"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
)

var errNoTerminal = errors.New("there is no terminal to confirm on")

// askOnTerminal asks on the terminal itself, since stdin may be the log and stdout a file.
func askOnTerminal(question string) (agreed bool, err error) {
	in, out, err := tea.OpenTTY()
	if err != nil {
		return false, errNoTerminal
	}
	defer in.Close()
	if _, err := fmt.Fprintf(out, "\n%s [y/N] ", question); err != nil {
		return false, err
	}
	answer, _ := bufio.NewReader(in).ReadString('\n') // The end of input is a no.
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))), nil
}
