package triage

import (
	"context"
	"encoding/json"
	"hash/maphash"
	"time"

	"github.com/rbactriage/rbactriage/suggest"
)

// reviewWait is how long a new finding waits for the cluster's answer. One that lags must not hold it back.
const reviewWait = 60 * time.Millisecond

// Tracker follows the one plan as it changes, for outputs that print while the input is still open.
type Tracker struct {
	session  *Session
	revision int
	seed     maphash.Seed
	known    map[string]standing
}

// standing is what was last reported of a finding.
type standing struct {
	fix      uint64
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
	return &Tracker{session: s, seed: maphash.MakeSeed(), known: map[string]standing{}}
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
	for i := range plan.Findings {
		f := &plan.Findings[i]
		before, seen := t.known[f.ID]
		now := standing{fix: t.fingerprint(f), resolved: t.session.Cluster.allows(f.Requests)}
		t.known[f.ID] = now
		update := Update{Finding: f, FixChanged: !seen || now.fix != before.fix, Resolved: now.resolved && !before.resolved}
		if update.FixChanged || update.Resolved {
			updates = append(updates, update)
		}
	}
	return updates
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

// fingerprint stands for all that is printed of a finding's recommended fixes.
func (t *Tracker) fingerprint(f *suggest.Finding) uint64 {
	var hash maphash.Hash
	hash.SetSeed(t.seed)
	for _, fix := range f.Own().Fixes {
		if fix.Recommended {
			_ = json.NewEncoder(&hash).Encode(fix) // A fix is plain data, and a hash cannot fail.
		}
	}
	return hash.Sum64()
}
