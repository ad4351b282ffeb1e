package triage

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/rbactriage/rbactriage/internal/cluster"
	"github.com/rbactriage/rbactriage/suggest"
)

// UseCluster makes a cluster the evidence.
func (s *Session) UseCluster(client *cluster.Client) {
	s.update(func() { s.client, s.status.Context = client, client.Context })
}

func (s *Session) cluster() *cluster.Client {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.client
}

// Diagnose reads the cluster's RBAC and has it review every finding. Without a cluster it does nothing.
func (s *Session) Diagnose(ctx context.Context) error {
	if s.cluster() == nil {
		return nil
	}
	if err := s.readEvidence(ctx); err != nil {
		return err
	}
	return s.Review(ctx, s.Plan())
}

func (s *Session) readEvidence(ctx context.Context) error {
	client := s.cluster()
	namespaces := sets.New[string]()
	for _, f := range s.Plan().Findings {
		if parts := strings.Split(f.User, ":"); len(parts) == 4 && parts[1] == "serviceaccount" {
			namespaces.Insert(parts[2])
		}
		namespaces.Insert(f.Namespace)
	}
	maps.DeleteFunc(namespaces, func(name string, _ sets.Empty) bool { return len(validation.IsDNS1123Label(name)) > 0 })
	if len(namespaces) == 0 {
		namespaces.Insert(client.Namespace)
	}
	evidence, unread, err := client.Evidence(ctx, sets.List(namespaces))
	if err != nil {
		return err
	}
	if len(unread) > 0 {
		s.Warn(fmt.Errorf("you may not read %s, so the diagnosis is partial", strings.Join(unread, ", ")))
	}
	s.update(func() {
		evidence.Reviews = s.live.Reviews
		s.live, s.revision = evidence, s.revision+1
	})
	return nil
}

// Review asks the cluster about a plan's denied requests, and about the inferred ones, which may be held already.
func (s *Session) Review(ctx context.Context, plan suggest.Plan) error {
	client := s.cluster()
	if client == nil {
		return nil
	}
	_, err := s.review(ctx, client, requestsIn(plan))
	if errors.Is(err, cluster.ErrMayNotReview) {
		s.Warn(err)
		return nil
	}
	return err
}

func requestsIn(plan suggest.Plan) []suggest.Request {
	var requests []suggest.Request
	seen := sets.New[suggest.Request]()
	add := func(r suggest.Request) {
		if !seen.Has(r) {
			seen.Insert(r)
			requests = append(requests, r)
		}
	}
	for _, f := range plan.Findings {
		for _, r := range f.Requests {
			add(r)
		}
	}
	for _, fix := range plan.Fixes {
		for _, g := range fix.Grants {
			if fix.Recommended {
				add(g.Request)
			}
		}
	}
	return requests
}

func (s *Session) review(ctx context.Context, client *cluster.Client, requests []suggest.Request) (map[suggest.Request]bool, error) {
	answers, err := client.Review(ctx, requests)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.live.Reviews == nil {
		s.live.Reviews = map[suggest.Request]bool{}
	}
	for r, allowed := range answers {
		if before, known := s.live.Reviews[r]; !known || before != allowed {
			s.live.Reviews[r] = allowed
			s.revision++
			s.signal()
		}
	}
	return answers, err
}

// Resolved returns the IDs of a plan's findings whose requests the cluster has reviewed and allows.
func (s *Session) Resolved(plan suggest.Plan) map[string]bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	resolved := map[string]bool{}
	for _, f := range plan.Findings {
		if len(f.Requests) > 0 && !slices.ContainsFunc(f.Requests, func(r suggest.Request) bool { return !s.live.Reviews[r] }) {
			resolved[f.ID] = true
		}
	}
	return resolved
}

// KeepDiagnosing reviews the findings until ctx ends, so that one shows as resolved whoever fixed it.
func (s *Session) KeepDiagnosing(ctx context.Context) {
	const (
		tick        = time.Second
		evidenceAge = 30 * time.Second
		// batch bounds the load on the API server. Past it, requests take turns.
		batch = 50
	)
	client := s.cluster()
	if client == nil {
		return
	}
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var requests []suggest.Request
	var readAt time.Time
	for planned, turn := -1, 0; ; {
		var err error
		if revision := s.Status().Revision; revision != planned {
			// The objects are read again only after a change, and at once only for the first findings.
			if len(requests) == 0 || time.Since(readAt) > evidenceAge {
				err, readAt = s.readEvidence(ctx), time.Now()
			}
			if err == nil {
				planned, requests = s.Status().Revision, requestsIn(s.Plan())
			}
		}
		if turn >= len(requests) {
			turn = 0
		}
		if due := requests[turn:min(len(requests), turn+batch)]; err == nil {
			_, err = s.review(ctx, client, due)
			turn += len(due)
		}
		if err != nil && ctx.Err() == nil {
			s.Warn(err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// Apply creates a plan's objects and has the cluster confirm the denied requests. It returns a report, even with an error.
func (s *Session) Apply(ctx context.Context, client *cluster.Client, plan suggest.Plan) ([]string, error) {
	outcome, err := client.Apply(ctx, plan.Objects())
	lines := outcome.Lines()
	if err != nil {
		return lines, err
	}
	applied := sets.New[string]()
	var pending []suggest.Request
	for _, fix := range plan.Fixes {
		if !fix.Recommended || len(fix.Objects) == 0 {
			continue
		}
		for _, g := range fix.Grants {
			pending = append(pending, g.Request)
		}
		// Under watch-namespace, the cluster-wide request is meant to stay denied.
		if fix.Remedy != suggest.RemedyWatchNamespace && len(fix.Needs) == 0 {
			applied.Insert(fix.Findings...)
		}
	}
	for _, fix := range plan.Fixes {
		if fix.Recommended && len(fix.Withheld) > 0 {
			applied.Delete(fix.Findings...)
		}
	}
	for _, f := range plan.Findings {
		if applied.Has(f.ID) {
			pending = append(pending, f.Requests...)
		}
	}
	verdict, err := s.confirm(ctx, client, pending)
	return append(lines, verdict...), err
}

// confirm waits briefly, since the authorizer learns of new objects through a cache.
func (s *Session) confirm(ctx context.Context, client *cluster.Client, pending []suggest.Request) ([]string, error) {
	for deadline := time.Now().Add(5 * time.Second); ; time.Sleep(100 * time.Millisecond) {
		answers, err := s.review(ctx, client, pending)
		if errors.Is(err, cluster.ErrMayNotReview) {
			return []string{"not confirmed: " + err.Error()}, nil
		} else if err != nil {
			return nil, err
		}
		if pending = slices.DeleteFunc(pending, func(r suggest.Request) bool { return answers[r] }); len(pending) == 0 {
			return []string{"confirmed by access review: the denied requests are allowed now"}, nil
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("the objects exist, but the cluster still refuses %s for %s", pending[0], pending[0].User)
		}
	}
}
