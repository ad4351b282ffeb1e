package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/rbactriage/rbactriage/internal/report"
	"github.com/rbactriage/rbactriage/internal/triage"
	"github.com/rbactriage/rbactriage/suggest"
)

const (
	// announceDelay lets a short pipe end without announcements, which would only repeat its result.
	announceDelay = 60 * time.Millisecond
	progressDelay = 500 * time.Millisecond
)

// readPlainly reads the input to its end, or until ctx ends, and reports on the way.
func (a *app) readPlainly(ctx context.Context, session *triage.Session, in input) error {
	w := watcher{app: a, session: session, started: time.Now()}
	streams := in.live && a.output.format().Streams
	if streams || in.live && session.Status().Context != "" {
		w.tracker = session.Track()
	}
	if streams {
		a.stream = &stream{out: a.Out, format: a.output.format(), tracker: w.tracker}
		if err := session.Cluster.Diagnose(ctx); err != nil {
			session.Notices.Warn(err)
		}
	}
	session.Input.KeepFresh = in.live && !streams

	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	done := make(chan struct{})
	running.Go(func() {
		defer close(done)
		in.read(ctx, session.Input)
		session.Input.Finish()
	})
	if in.live {
		running.Go(func() { session.Cluster.KeepDiagnosing(ctx) })
	}
	defer a.printErr("") // This clears the progress line.
	return w.watch(ctx, done)
}

// watcher tells the user what happens while an input is still open.
type watcher struct {
	*app
	session *triage.Session
	// tracker is nil where nothing is said of fixes until the end, which saves planning on the way.
	tracker *triage.Tracker
	started time.Time
}

func (w *watcher) watch(ctx context.Context, done <-chan struct{}) error {
	var restUntil time.Time
	for {
		select {
		case <-done:
			return nil
		case <-w.session.Changed():
		}
		select {
		case <-done:
			return nil
		case <-time.After(max(announceDelay, time.Until(restUntil))):
		}
		began := time.Now()
		w.showProgress()
		if err := w.announce(ctx); err != nil {
			return err
		}
		// Resting as long as the work took leaves most of a core to the reading.
		restUntil = time.Now().Add(time.Since(began))
	}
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
	for _, f := range w.session.Input.TakeFresh() {
		if w.options.Concerns(&f.Denial) {
			w.say("found: " + report.Headline(&f))
		}
	}
	for _, hint := range w.session.Input.TakeFreshHints() {
		w.say("found a hint: " + hint.Summary)
	}
	if w.tracker == nil {
		return nil
	}
	updates := w.tracker.Updates(ctx)
	for _, update := range updates {
		if update.Resolved {
			w.say("resolved: " + report.Headline(&update.Finding.Finding))
		}
	}
	if w.stream == nil {
		return nil
	}
	return w.stream.print(updates)
}

// stream prints each finding at first sight, and again when its fix changes. It prints each hint once.
type stream struct {
	out     io.Writer
	format  *report.Format
	tracker *triage.Tracker
}

func (s *stream) print(updates []triage.Update) error {
	out := bufio.NewWriter(s.out)
	for _, update := range updates {
		if update.FixChanged {
			s.format.Write(out, suggest.Plan{Findings: []suggest.Finding{*update.Finding}})
		}
	}
	s.format.Write(out, suggest.Plan{Hints: s.tracker.TakeHints()})
	return out.Flush()
}

// finish brings the output up to the final plan.
func (s *stream) finish(plan suggest.Plan) error { return s.print(s.tracker.Compare(plan)) }
