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
	triage.Item
	tally                   triage.Tally
	subject, request, scope string
}

// publish sends a snapshot after each change, until ctx ends. It sleeps while nothing changes.
func publish(ctx context.Context, session *triage.Session, send func(tea.Msg)) {
	const pause = 40 * time.Millisecond
	planned := snapshot{status: triage.Status{Revision: -1}}
	for {
		started, status := time.Now(), session.Status()
		if status.Revision != planned.status.Revision {
			planned = plan(session, status)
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
		case <-ctx.Done():
			return
		}
	}
}

func plan(session *triage.Session, status triage.Status) snapshot {
	plan := session.Plan()
	s := snapshot{status: status, yaml: lines(report.YAML(plan))}
	subjects := map[string]int{}
	for _, item := range session.Items(plan) {
		f := &item.Finding.Finding
		r := row{Item: item, subject: report.Subject(f.User), request: report.Request(f), scope: report.Scope(f)}
		if _, seen := subjects[r.subject]; !seen {
			subjects[r.subject] = len(subjects)
		}
		s.rows = append(s.rows, r)
	}
	slices.SortStableFunc(s.rows, func(a, b row) int { return cmp.Compare(subjects[a.subject], subjects[b.subject]) })
	return s
}

// counted copies a snapshot with the latest counts, which is far cheaper than planning again.
func (s snapshot) counted(session *triage.Session, status triage.Status) snapshot {
	s.status, s.rows = status, slices.Clone(s.rows)
	ids := make([]string, len(s.rows))
	for i := range s.rows {
		ids[i] = s.rows[i].ID
	}
	for i, tally := range session.Input.Tallies(ids) {
		s.rows[i].tally = tally
	}
	return s
}

func lines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}
