package tui

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/rbactriage/rbactriage/internal/report"
	"github.com/rbactriage/rbactriage/internal/triage"
	"github.com/rbactriage/rbactriage/suggest"
)

// snapshot is the session at one moment, made ready to draw. It is built away from the key loop, so that a flood cannot slow the keys.
type snapshot struct {
	status triage.Status
	// rows are grouped by subject, in the order first seen.
	rows []row
	yaml []string
}

// row is one finding.
type row struct {
	*suggest.Finding
	subject, request, scope string
	count                   int
	lastSeen                time.Time
	state                   state
	// fixes are in order of preference, whichever is chosen.
	fixes []*suggest.Fix
}

// state is where a finding stands.
type state string

const (
	stateGrant    state = "grant"
	stateChange   state = "change"
	stateNeeds    state = "needs info"
	stateWithheld state = "withheld"
	stateLeftOut  state = "left out"
	stateResolved state = "resolved"
	stateAllowed  state = "allowed"
)

// publish sends a snapshot after each change, until ctx ends. It sleeps while nothing changes.
func publish(ctx context.Context, session *triage.Session, send func(tea.Msg)) {
	const (
		pause = 40 * time.Millisecond
		// A repeat can teach a finding its caller, which changes its fix but not the revision.
		replanAfter = 2 * time.Second
	)
	var planned snapshot
	var plannedAt time.Time
	for {
		started, status := time.Now(), session.Status()
		var stale <-chan time.Time
		repeats := status.Denials != planned.status.Denials
		if plannedAt.IsZero() || status.Revision != planned.status.Revision || repeats && (status.Done || time.Since(plannedAt) >= replanAfter) {
			planned, plannedAt = plan(session, status), time.Now()
		} else if repeats {
			stale = time.After(replanAfter)
		}
		send(planned.counted(session, status))
		// Resting as long as the work took leaves most of a core to the reading.
		select {
		case <-time.After(max(pause, time.Since(started))):
		case <-ctx.Done():
			return
		}
		select {
		case <-session.Changed():
		case <-stale:
		case <-ctx.Done():
			return
		}
	}
}

func plan(session *triage.Session, status triage.Status) snapshot {
	plan := session.Plan()
	fixes := map[string][]*suggest.Fix{}
	for i := range plan.Fixes {
		for _, id := range plan.Fixes[i].Findings {
			fixes[id] = append(fixes[id], &plan.Fixes[i])
		}
	}
	s, resolved, subjects := snapshot{status: status}, session.Resolved(plan), map[string]int{}
	for i := range plan.Findings {
		f := &plan.Findings[i]
		r := row{Finding: f, subject: report.Subject(f.User), request: report.Request(&f.Finding), scope: report.Scope(&f.Finding), fixes: fixes[f.ID]}
		slices.SortStableFunc(r.fixes, func(a, b *suggest.Fix) int { return cmp.Compare(a.Rank, b.Rank) })
		if r.settle(); resolved[f.ID] {
			r.state = stateResolved
		}
		if _, seen := subjects[r.subject]; !seen {
			subjects[r.subject] = len(subjects)
		}
		s.rows = append(s.rows, r)
	}
	slices.SortStableFunc(s.rows, func(a, b row) int { return cmp.Compare(subjects[a.subject], subjects[b.subject]) })
	s.yaml = lines(report.YAML(plan))
	return s
}

// counted copies a snapshot with the latest counts, which is far cheaper than planning again.
func (s snapshot) counted(session *triage.Session, status triage.Status) snapshot {
	s.status, s.rows = status, slices.Clone(s.rows)
	ids := make([]string, len(s.rows))
	for i := range s.rows {
		ids[i] = s.rows[i].ID
	}
	for i, tally := range session.Tallies(ids) {
		s.rows[i].count, s.rows[i].lastSeen = tally.Count, tally.LastSeen
	}
	return s
}

func (r *row) settle() {
	r.state = stateLeftOut
	for _, fix := range r.chosen() {
		switch {
		case len(fix.Withheld) > 0:
			r.state = stateWithheld
		case r.state != stateLeftOut:
		case len(fix.Needs) > 0:
			r.state = stateNeeds
		case len(fix.Objects) > 0:
			r.state = stateGrant
		case fix.Remedy == suggest.RemedyNone:
			r.state = stateAllowed
		default:
			r.state = stateChange
		}
	}
}

func (r *row) chosen() []*suggest.Fix {
	return slices.DeleteFunc(slices.Clone(r.fixes), func(fix *suggest.Fix) bool { return !fix.Recommended })
}

func (r *row) variants() []suggest.Variant {
	var all []suggest.Variant
	for _, fix := range r.fixes {
		all = append(all, fix.Variant)
	}
	return slices.Compact(all)
}

func lines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}
