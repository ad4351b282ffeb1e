package pods

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/rbactriage/rbactriage/internal/outcome"
	"github.com/rbactriage/rbactriage/suggest"
)

// RefusedError means that the cluster refused rbactriage's own request.
type RefusedError struct {
	Err error
	// Needs are all the requests that the query makes. Their User is empty.
	Needs []suggest.Request
}

func (e *RefusedError) Error() string { return e.Err.Error() }

// fail reports input that could not be read. Of many refusals, it reports one, with all that the query needs.
func (r *reader) fail(ctx context.Context, err error) {
	if ctx.Err() != nil {
		return
	}
	if apierrors.IsForbidden(err) {
		r.refused.Do(func() { r.sink.Ended(outcome.Missed("pods", r.refusal(err))) })
		return
	}
	r.sink.Ended(outcome.Missed("pods", err))
}

func (q Query) refusal(err error) *RefusedError { return &RefusedError{Err: err, Needs: q.needs()} }

func (q Query) needs() []suggest.Request {
	needs := []suggest.Request{
		{Verb: "get", Resource: "pods"},
		{Verb: "list", Resource: "pods"},
		{Verb: "get", Resource: "pods", Subresource: "log"},
		{Verb: "list", Resource: "events"},
	}
	if q.Follow {
		needs = append(needs, suggest.Request{Verb: "watch", Resource: "pods"}, suggest.Request{Verb: "watch", Resource: "events"})
	}
	for _, target := range q.Targets {
		kind := targetKinds[target.kind]
		for _, resource := range kind.lookups {
			needs = append(needs, suggest.Request{Verb: "get", Group: kind.group, Resource: resource})
		}
	}
	for i := range needs {
		needs[i].Namespace = q.Namespace
	}
	return needs
}
