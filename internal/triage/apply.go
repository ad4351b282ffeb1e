package triage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rbactriage/rbactriage/internal/cluster"
	"github.com/rbactriage/rbactriage/suggest"
)

// ErrNeedsSubject means that a plan is too risky to apply with nobody looking.
var ErrNeedsSubject = errors.New("a log can name any identity, so --yes covers high-risk grants only together with --subject")

// CheckUnattended is the rule for --yes: it returns an error unless the plan may be applied without being shown.
func (s *Session) CheckUnattended(plan suggest.Plan) error {
	isRisky := func(fix suggest.Fix) bool { return isApplied(&fix) && fix.Risk != suggest.RiskLow }
	if s.options.Subject == "" && slices.ContainsFunc(plan.Fixes, isRisky) {
		return ErrNeedsSubject
	}
	return nil
}

func isHeldBack(fix suggest.Fix) bool { return fix.Recommended && len(fix.Withheld) > 0 }

func isApplied(fix *suggest.Fix) bool { return fix.Recommended && len(fix.Objects) > 0 }

// Apply creates a plan's objects and has the cluster confirm the denied requests. It returns a report, even with an error.
func (c *Cluster) Apply(ctx context.Context, client *cluster.Client, plan suggest.Plan) ([]string, error) {
	outcome, err := client.Apply(ctx, plan.Objects())
	lines := outcome.Lines()
	if err != nil {
		return lines, err
	}
	verdict, err := c.confirm(ctx, client, allowedOnceApplied(plan))
	lines = append(lines, verdict...)
	if slices.ContainsFunc(plan.Fixes, isHeldBack) {
		lines = append(lines, "withheld grants were not applied, so their requests are still refused")
	}
	return lines, err
}

// allowedOnceApplied lists the applied grants, and the requests of the findings that they settle.
func allowedOnceApplied(plan suggest.Plan) []suggest.Request {
	requests := grantsIn(plan)
	settled, heldBack := sets.New[string](), sets.New[string]()
	for i := range plan.Fixes {
		fix := &plan.Fixes[i]
		if isHeldBack(*fix) {
			heldBack.Insert(fix.Findings...)
		}
		if !isApplied(fix) {
			continue
		}
		// Under watch-namespace, the cluster-wide request is meant to stay denied.
		if fix.Remedy != suggest.RemedyWatchNamespace && len(fix.Needs) == 0 {
			settled.Insert(fix.Findings...)
		}
	}
	for i := range plan.Findings {
		if f := &plan.Findings[i]; settled.Has(f.ID) && !heldBack.Has(f.ID) {
			requests = append(requests, f.Requests...)
		}
	}
	return requests
}

// confirm waits briefly, since the authorizer learns of new objects through a cache.
func (c *Cluster) confirm(ctx context.Context, client *cluster.Client, pending []suggest.Request) ([]string, error) {
	deadline := time.Now().Add(5 * time.Second)
	for {
		answers, err := c.review(ctx, client, pending)
		if errors.Is(err, cluster.ErrMayNotReview) {
			return []string{"not confirmed: " + err.Error()}, nil
		} else if err != nil {
			return nil, err
		}
		pending = slices.DeleteFunc(pending, func(r suggest.Request) bool { return answers[r] })
		if len(pending) == 0 {
			return []string{"confirmed by access review: the denied requests are allowed now"}, nil
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("the objects exist, but the cluster still refuses %s for %s", pending[0], pending[0].User)
		}
		time.Sleep(100 * time.Millisecond)
	}
}
