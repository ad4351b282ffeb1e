package triage

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rbactriage/rbactriage/internal/cluster"
	"github.com/rbactriage/rbactriage/suggest"
)

// ledger remembers what a [QuietRun] has offered, and what of it was granted.
type ledger struct {
	offered, granted sets.Set[suggest.Request]
	// batches hold only what was granted.
	batches []suggest.Plan
	// existing are the batches' objects in the cluster, and created names those that this run made.
	existing []suggest.Object
	created  sets.Set[string]
}

func newLedger() *ledger {
	return &ledger{offered: sets.New[suggest.Request](), granted: sets.New[suggest.Request](), created: sets.New[string]()}
}

// has reports whether a permission has been offered, or a wider one granted.
// The cluster's answer is not enough: it lags, and the user may not be allowed to ask.
func (l *ledger) has(r suggest.Request) bool {
	return l.offered.Has(r) || l.granted.HasAny(r.Wider()...)
}

func (l *ledger) offer(batch suggest.Plan) { l.offered.Insert(grantsIn(batch)...) }

// record keeps the part of a batch whose bindings exist. A role alone grants nothing.
func (l *ledger) record(batch suggest.Plan, outcome cluster.Outcome) {
	missing := slices.Concat(outcome.NotCreated, outcome.Unanswered)
	for _, object := range outcome.Created {
		l.created.Insert(object.String())
	}
	for _, object := range batch.Objects() {
		isMissing := slices.ContainsFunc(missing, func(o suggest.Object) bool { return o.String() == object.String() })
		if !isMissing {
			l.add(object)
		}
	}
	if len(missing) > 0 {
		bound := boundIn(batch, slices.Concat(outcome.Created, outcome.Unchanged))
		batch = batch.Grantable(func(r suggest.Request) bool { return !bound.Has(r) && !bound.HasAny(r.Wider()...) })
	}
	if len(batch.Findings) == 0 {
		return
	}
	l.granted.Insert(grantsIn(batch)...)
	l.batches = append(l.batches, batch)
}

func (l *ledger) add(object suggest.Object) {
	l.remove(object)
	l.existing = append(l.existing, object)
}

func (l *ledger) remove(object suggest.Object) {
	l.existing = slices.DeleteFunc(l.existing, func(o suggest.Object) bool { return o.String() == object.String() })
}

func boundIn(batch suggest.Plan, existing []suggest.Object) sets.Set[suggest.Request] {
	exists := sets.New[string]()
	for _, object := range existing {
		exists.Insert(object.String())
	}
	bound := sets.New[suggest.Request]()
	for _, bundle := range batch.Bundles() {
		binding := bundle.Objects[len(bundle.Objects)-1]
		if !exists.Has(binding.String()) {
			continue
		}
		for _, g := range bundle.Grants {
			bound.Insert(g.Request)
		}
	}
	return bound
}

// grantsIn lists the permissions that applying a plan gives.
func grantsIn(plan suggest.Plan) []suggest.Request {
	var requests []suggest.Request
	for i := range plan.Fixes {
		fix := &plan.Fixes[i]
		if !isApplied(fix) {
			continue
		}
		for _, g := range fix.Grants {
			requests = append(requests, g.Request)
		}
	}
	return requests
}
