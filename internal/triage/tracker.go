package triage

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/rbactriage/rbactriage/parser"
	"github.com/rbactriage/rbactriage/suggest"
)

// reviewWait is how long a new finding waits for the cluster's answer. One that lags must not hold it back.
const reviewWait = 60 * time.Millisecond

// Tracker follows the one plan as it changes, for outputs that print while the input is still open.
type Tracker struct {
	session  *Session
	revision int
	known    map[string]standing
	// hinted has the kinds of hint that have been seen, and newHints those hints that are yet to be taken.
	hinted   map[parser.SymptomKind]bool
	newHints []suggest.Hint
}

// standing is what was last reported of a finding.
type standing struct {
	finding  *suggest.Finding
	resolved bool
}

// Update is news of one finding.
type Update struct {
	*suggest.Finding
	// FixChanged is set at first sight too. Resolved is set when the cluster has come to allow it.
	FixChanged, Resolved bool
}

// Track starts following the session's plan.
func (s *Session) Track() *Tracker {
	return &Tracker{session: s, known: map[string]standing{}, hinted: map[parser.SymptomKind]bool{}}
}

// Updates returns what has changed since the last call.
func (t *Tracker) Updates(ctx context.Context) []Update {
	if t.session.changes.revision() == t.revision {
		return nil
	}
	plan := t.replan()
	if t.reviewNew(ctx, plan) {
		plan = t.replan()
	}
	return t.Compare(plan)
}

// Compare returns how a plan of the session differs from what has been reported, and counts it as reported.
func (t *Tracker) Compare(plan suggest.Plan) []Update {
	var updates []Update
	current := make(map[string]standing, len(plan.Findings))
	for i := range plan.Findings {
		f := &plan.Findings[i]
		before, seen := t.known[f.ID]
		now := standing{finding: f, resolved: t.session.Cluster.allows(f.Requests)}
		current[f.ID] = now
		update := Update{Finding: f, FixChanged: !seen || !f.SameFix(before.finding), Resolved: now.resolved && !before.resolved}
		if update.FixChanged || update.Resolved {
			updates = append(updates, update)
		}
	}
	withdrawn := t.goneFrom(current)
	t.known = current
	t.noteHints(plan.Hints)
	return append(withdrawn, updates...)
}

// TakeHints returns the hints that Updates and Compare have met for the first time since the last call.
func (t *Tracker) TakeHints() []suggest.Hint {
	hints := t.newHints
	t.newHints = nil
	return hints
}

func (t *Tracker) noteHints(hints []suggest.Hint) {
	for _, hint := range hints {
		if !t.hinted[hint.Kind] {
			t.hinted[hint.Kind] = true
			t.newHints = append(t.newHints, hint)
		}
	}
}

// goneFrom withdraws the fragments that a whole message has replaced.
func (t *Tracker) goneFrom(current map[string]standing) []Update {
	var gone []Update
	for id, before := range t.known {
		if _, stays := current[id]; !stays {
			superseded := before.finding.Superseded()
			gone = append(gone, Update{Finding: &superseded, FixChanged: true})
		}
	}
	slices.SortFunc(gone, func(a, b Update) int { return cmp.Compare(a.ID, b.ID) })
	return gone
}

func (t *Tracker) replan() suggest.Plan {
	t.revision = t.session.changes.revision()
	return t.session.Plan()
}

// reviewNew asks the cluster about the findings not yet reported, and says whether that changed anything.
func (t *Tracker) reviewNew(ctx context.Context, plan suggest.Plan) bool {
	client := t.session.Cluster.inUse()
	if client == nil {
		return false
	}
	var requests []suggest.Request
	for i := range plan.Findings {
		if _, seen := t.known[plan.Findings[i].ID]; !seen {
			requests = append(requests, requestsIn(plan.Findings[i].Own())...)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, reviewWait)
	defer cancel()
	answers, _ := t.session.Cluster.review(ctx, client, requests) // KeepDiagnosing repeats a review that failed, and reports it.
	return len(answers) > 0
}
