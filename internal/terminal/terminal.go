// Package terminal reaches the user's terminal itself, since stdin may be the log and stdout a file.
package terminal

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/term"
)

// ErrNone means that the process has no terminal.
var ErrNone = errors.New("there is no terminal to confirm on")

// UntilSignal returns a context that SIGINT or SIGTERM ends. After stop, a signal ends the program again.
func UntilSignal(ctx context.Context) (_ context.Context, stop context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
}

// Ask puts a question. Anything but a yes is a no, a signal and the end of input too.
func Ask(question string) (agreed bool, err error) {
	in, out, err := tea.OpenTTY()
	if err != nil {
		return false, ErrNone
	}
	defer in.Close()
	ctx, stop := UntilSignal(context.Background())
	defer stop()
	if _, err := fmt.Fprintf(out, "\n%s [y/N] ", question); err != nil {
		return false, err
	}
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(in).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		return slices.Contains([]string{"y", "yes"}, answer), nil
	case <-ctx.Done():
		_, err := fmt.Fprintln(out)
		return false, err
	}
}

// LendAsStdin makes os.Stdin the terminal, if there is one, for libraries that take no other stream.
// The program keeps reading the stdin that it started with.
var LendAsStdin = sync.OnceFunc(func() {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		return
	}
	if in, _, err := tea.OpenTTY(); err == nil {
		os.Stdin = in
	}
})
