package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/rbactriage/rbactriage/internal/cluster"
	"github.com/rbactriage/rbactriage/internal/manifest"
	"github.com/rbactriage/rbactriage/internal/patch"
	"github.com/rbactriage/rbactriage/internal/report"
	"github.com/rbactriage/rbactriage/internal/safe"
	"github.com/rbactriage/rbactriage/internal/source"
	"github.com/rbactriage/rbactriage/internal/triage"
	"github.com/rbactriage/rbactriage/suggest"
)

// input is where a run's text comes from.
type input struct {
	read func(context.Context, source.Sink)
	// live says that it may go on for a long time, and endless that it will.
	live, endless bool
	isDemo        bool
	// client is set if the input has connected to a cluster itself.
	client *cluster.Client
}

func (a *app) run(ctx context.Context, in input) error {
	if !in.endless && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200) // One reader's heap is small, and collecting it often costs more than the memory saved.
	}
	var early []triage.Notice
	for _, path := range a.rbac {
		manifest.Read(&a.options.Evidence, path, a.In,
			func(err error) { early = append(early, triage.Notice{Err: err}) },
			func(err error) {
				early = append(early, triage.Notice{Err: fmt.Errorf("--rbac %w", err), Failure: true})
			})
	}
	session := triage.NewSession(a.options)
	screen := a.openScreen()
	if screen == nil {
		session.OnNotice = a.printNotice
	}
	for _, notice := range early {
		session.Notify(notice)
	}
	if in.client == nil && a.fromCluster {
		var err error
		if in.client, err = cluster.Connect(a.kube); err != nil {
			session.Fail(err)
		}
	}
	if in.client != nil {
		a.say("using " + in.client.String())
		session.UseCluster(in.client)
	}

	reading, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if screen != nil {
		return a.runTUI(reading, screen, session, in)
	}
	streamed, err := a.readPlainly(reading, session, in)
	if err != nil {
		return err
	}
	interrupted := reading.Err() != nil
	stop() // A second signal ends the program at once.
	if err := session.Diagnose(ctx); err != nil && interrupted {
		session.Warn(err)
	} else if err != nil {
		session.Fail(fmt.Errorf("%w; the answer below is from the message alone", err))
	}
	plan := session.Plan()
	if err := a.print(session, plan, streamed); err != nil {
		return err
	}
	if a.apply && interrupted {
		return errors.New("interrupted, so nothing was applied")
	} else if a.apply {
		if err := a.applyPlan(ctx, session, plan); err != nil {
			return err
		}
	}
	return a.exitFor(session, plan)
}

func (a *app) exitFor(session *triage.Session, plan suggest.Plan) error {
	switch {
	case session.Status().Failed:
		return exitStatus(exitFailure)
	case a.exitCode && len(plan.Findings) > 0:
		return exitStatus(exitFindings)
	}
	return nil
}

// print writes the result. streamed says that jsonl has printed each finding already.
func (a *app) print(session *triage.Session, plan suggest.Plan, streamed bool) error {
	if len(plan.Findings) == 0 {
		a.sayNothingFound(session)
	}
	var err error
	switch a.format {
	case report.FormatJSONL:
		for _, f := range session.Findings() {
			if err == nil && !streamed {
				err = a.printLine(session.PlanFor(f))
			}
		}
		return err
	case report.FormatJSON, report.FormatText:
		return report.Write(a.Out, a.format, plan)
	case report.FormatDiff:
		err = a.printDiff(plan)
	case report.FormatKubectl, report.FormatKubebuilder:
		err = report.Write(a.Out, a.format, plan)
	default:
		err = report.Write(a.Out, report.FormatYAML, plan)
	}
	// On a terminal, the comments have just said all this.
	if !isTerminal(a.Out) || a.format == report.FormatDiff {
		for _, notice := range report.Notices(plan) {
			a.say(notice)
		}
	}
	return err
}

func (a *app) printLine(plan suggest.Plan) error {
	if len(plan.Findings) == 0 {
		return nil
	}
	return report.Write(a.Out, report.FormatJSONL, plan)
}

func (a *app) printDiff(plan suggest.Plan) error {
	diff, base, err := patch.Diff(plan, &a.options.Evidence)
	if err != nil {
		return err
	}
	_, err = fmt.Fprint(a.Out, diff)
	here, hereErr := os.Stat(".")
	if there, thereErr := os.Stat(base); hereErr == nil && thereErr == nil && !os.SameFile(here, there) {
		a.say("the manifests are outside this folder, so apply the patch with: " + safe.Command("git", "-C", base, "apply"))
	}
	return err
}

func (a *app) sayNothingFound(session *triage.Session) {
	status := session.Status()
	read := counted(status.Lines, "line") + " from " + counted(int64(status.Sources), "source")
	if others := len(session.Findings()); others > 0 {
		a.say(fmt.Sprintf("no denials of %s in %s; --subject left out %d of others", a.options.Subject, read, others))
	} else {
		a.say("no denials in " + read)
	}
}

func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func (a *app) printNotice(n triage.Notice) {
	a.say(n.Err.Error())
	a.printOwnRole(n.Err)
}
