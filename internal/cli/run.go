package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/rbactriage/rbactriage/internal/cluster"
	"github.com/rbactriage/rbactriage/internal/gcpace"
	"github.com/rbactriage/rbactriage/internal/manifest"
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
	if !in.endless {
		gcpace.SetSteady(200) // One reader's heap is small, and collecting it often costs more than the memory saved.
	}
	screen := a.openScreen()
	session := a.startSession(in, screen == nil)
	reading, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if screen != nil {
		return a.runTUI(reading, screen, session, in)
	}
	if err := a.readPlainly(reading, session, in); err != nil {
		return err
	}
	interrupted := reading.Err() != nil
	stop() // A second signal ends the program at once.
	return a.conclude(ctx, session, interrupted)
}

// startSession gathers the evidence that the flags name.
func (a *app) startSession(in input, printNotices bool) *triage.Session {
	session := triage.NewSession(a.options)
	if printNotices {
		session.Notices.OnNotice = a.printNotice
	}
	a.helm.Namespace = a.options.Namespace
	session.UseManifests(manifest.Open(a.rbac, manifest.Options{
		Stdin: a.In, Helm: a.helm, Warn: session.Notices.Warn,
		Fail: func(err error) { session.Notices.Fail(fmt.Errorf("--rbac %w", err)) },
	}))
	client := in.client
	if client == nil && a.fromCluster {
		var err error
		if client, err = cluster.Connect(a.kube); err != nil {
			session.Notices.Fail(err)
		}
	}
	if client != nil {
		a.say("using " + client.String())
		session.Cluster.Use(client)
	}
	return session
}

// conclude plans for all that was read, prints the plan, and applies it if asked.
func (a *app) conclude(ctx context.Context, session *triage.Session, interrupted bool) error {
	switch err := session.Cluster.Diagnose(ctx); {
	case err == nil:
	case interrupted:
		session.Notices.Warn(err)
	default:
		session.Notices.Fail(fmt.Errorf("%w; the answer below is from the message alone", err))
	}
	plan := session.Plan()
	if err := a.print(session, plan); err != nil {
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
	if plan.Shrink != nil {
		return a.exitWith(session, len(plan.Shrink.Wide) > 0)
	}
	return a.exitWith(session, len(plan.Findings) > 0)
}

func (a *app) exitWith(session *triage.Session, hasFindings bool) error {
	switch {
	case session.Status().Failed:
		return exitStatus(exitFailure)
	case a.exitCode && hasFindings:
		return exitStatus(exitFindings)
	}
	return nil
}
