package cli

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/rbactriage/rbactriage/internal/report"
	"github.com/rbactriage/rbactriage/internal/triage"
	"github.com/rbactriage/rbactriage/parser"
	"github.com/rbactriage/rbactriage/suggest"
)

const (
	// announceDelay lets a short pipe end without announcements, which would only repeat its result.
	announceDelay = 60 * time.Millisecond
	progressDelay = 500 * time.Millisecond
)

// readPlainly reads the input to its end, or until ctx ends, and reports on the way. streamed says that it printed the jsonl output.
func (a *app) readPlainly(ctx context.Context, session *triage.Session, in input) (streamed bool, err error) {
	session.KeepFresh, streamed = in.live, in.live && a.format == report.FormatJSONL
	if streamed {
		if err := session.Diagnose(ctx); err != nil {
			session.Warn(err)
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	done := make(chan struct{})
	running.Go(func() {
		defer close(done)
		in.read(ctx, session)
		session.Finish()
	})
	if in.live {
		running.Go(func() { session.KeepDiagnosing(ctx) })
	}

	w := watcher{app: a, session: session, streamed: streamed, started: time.Now(), resolved: map[string]bool{}}
	defer a.printErr("")
	for err == nil {
		select {
		case <-done:
			if streamed {
				err = w.announce(context.WithoutCancel(ctx))
			}
			return streamed, err
		case <-session.Changed():
		}
		select {
		case <-done:
		case <-time.After(announceDelay):
			w.showProgress()
			err = w.announce(ctx)
		}
	}
	return streamed, err
}

// watcher tells the user what happens while an input is still open.
type watcher struct {
	*app
	session  *triage.Session
	streamed bool
	started  time.Time
	revision int
	resolved map[string]bool
}

func (w *watcher) showProgress() {
	if time.Since(w.started) < progressDelay || !isTerminal(w.Err) {
		return
	}
	status := w.session.Status()
	text := "read " + counted(status.Lines, "line") + ", " + counted(int64(status.Denials), "denial")
	if status.Size > 0 {
		text += fmt.Sprintf(" (%d%%)", min(100, 100*status.Bytes/status.Size))
	}
	w.printErr(text)
}

func (w *watcher) announce(ctx context.Context) error {
	for _, f := range w.session.TakeFresh() {
		if !w.streamed {
			if len(suggest.Suggest([]parser.Finding{f}, suggest.Options{Facts: w.options.Facts}).Findings) > 0 {
				w.say("found: " + report.Headline(&f))
			}
			continue
		}
		plan := w.session.PlanFor(f)
		if w.session.Status().Context != "" {
			// A review that fails or lags must not hold the finding back. The next round repeats it.
			brief, cancel := context.WithTimeout(ctx, announceDelay)
			_ = w.session.Review(brief, plan)
			cancel()
			plan = w.session.PlanFor(f)
		}
		w.resolved[f.ID] = len(w.session.Resolved(plan)) > 0
		if err := w.printLine(plan); err != nil {
			return err
		}
	}
	return w.announceResolved()
}

func (w *watcher) announceResolved() error {
	status := w.session.Status()
	if status.Context == "" || status.Revision == w.revision || !w.session.KeepFresh {
		return nil
	}
	w.revision = status.Revision
	resolved := w.session.Resolved(w.session.Plan())
	for _, f := range w.session.Findings() {
		if !resolved[f.ID] || w.resolved[f.ID] {
			continue
		}
		w.resolved[f.ID] = true
		w.say("resolved: " + report.Headline(&f))
		if w.streamed {
			if err := w.printLine(w.session.PlanFor(f)); err != nil {
				return err
			}
		}
	}
	return nil
}
