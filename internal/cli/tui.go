package cli

import (
	"context"
	"errors"
	"os"
	"sync"

	tea "charm.land/bubbletea/v2"

	"github.com/rbactriage/rbactriage/internal/cluster"
	"github.com/rbactriage/rbactriage/internal/outcome"
	"github.com/rbactriage/rbactriage/internal/triage"
	"github.com/rbactriage/rbactriage/tui"
)

// screen is the terminal itself, whatever the standard streams are.
type screen struct{ in, out *os.File }

func (a *app) wantsTUI() bool {
	if os.Getenv("TERM") == "dumb" {
		return false
	}
	return a.tui || !a.output.isSet() && !a.apply && isTerminal(a.Out)
}

// openScreen returns nil if the result should be printed instead.
func (a *app) openScreen() *screen {
	if !a.wantsTUI() {
		return nil
	}
	if in, out, err := tea.OpenTTY(); err == nil {
		return &screen{in, out}
	}
	// A process with no controlling terminal may still have been handed one.
	in, inIsFile := a.In.(*os.File)
	out, outIsFile := a.Out.(*os.File)
	if inIsFile && outIsFile && a.inIsTerminal() && isTerminal(out) {
		return &screen{in, out}
	}
	return nil
}

func (a *app) runTUI(ctx context.Context, screen *screen, session *triage.Session, in input) error {
	reading, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		in.read(reading, session.Input)
		session.Input.Finish()
	})
	running.Go(func() { session.Cluster.KeepDiagnosing(reading) })
	err := tui.Run(ctx, tui.Config{Session: session, In: screen.in, Out: screen.out, Connect: func() (*cluster.Client, error) {
		if in.isDemo {
			return nil, errors.New("the demo's errors are not your cluster's, so it applies nothing")
		}
		return cluster.Connect(a.kube)
	}})
	// The plan is the one on the screen, not what stopping the sources might add to it.
	plan := session.Plan()
	cancel()
	running.Wait()
	if errors.Is(err, tui.ErrInterrupted) {
		return exitStatus(outcome.ExitInterrupted)
	} else if err != nil {
		return err
	}
	for _, notice := range session.Status().Notices {
		a.printNotice(notice)
	}
	if err := a.print(session, plan); err != nil {
		return err
	}
	return a.exitFor(session.Outcome(plan))
}
