package pods

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rbactriage/rbactriage/internal/source"
	"github.com/rbactriage/rbactriage/parser"
)

// readEvents reads Warning events. A workload whose pods admission refuses has these and no logs.
func (r *podReader) readEvents(ctx context.Context) {
	r.sink.Opened("events", 0)
	events := r.listWatch("events", func(options *metav1.ListOptions) { options.FieldSelector = "type=" + corev1.EventTypeWarning })
	// An event is one record each time it is written, however often it is listed.
	seen, started := map[types.UID]string{}, time.Now()
	changed := func(e *corev1.Event) {
		if seen[e.UID] != e.ResourceVersion && (r.Since == 0 || lastOccurred(e).After(started.Add(-r.Since))) {
			seen[e.UID] = e.ResourceVersion
			r.readEvent(ctx, e)
		}
	}
	switch err := eachItem(ctx, events, changed); {
	case apierrors.IsForbidden(err):
		r.sink.Warn(&RefusedError{Err: fmt.Errorf("events are left out: %w", err), Needs: r.needs()})
	case r.Follow:
		watch(ctx, r, events, changed, func(e *corev1.Event) { delete(seen, e.UID) })
	case err != nil:
		r.fail(ctx, fmt.Errorf("listing events: %w", err))
	}
}

func lastOccurred(e *corev1.Event) time.Time {
	switch {
	case e.Series != nil:
		return e.Series.LastObservedTime.Time
	case !e.LastTimestamp.IsZero():
		return e.LastTimestamp.Time
	}
	return e.CreationTimestamp.Time
}

func (r *podReader) readEvent(ctx context.Context, e *corev1.Event) {
	if len(parser.Parse(e.Message)) == 0 {
		return
	}
	ref := e.InvolvedObject
	about := Target{workloadKind(ref.Kind), e.Namespace, ref.Name}
	w, _ := r.workloads.get(ctx, about) // An object that is gone or unreadable is judged by its name.
	if !r.wantsEventsOf(ctx, about, w) {
		return
	}
	f := source.NewFeed(r.sink, "event/"+e.Namespace+"/"+ref.Name, source.FeedOptions{Stamp: func(d *parser.Denial) {
		// Any workload that records events can write one, so an event vouches only for the account of the workload that it is about.
		if d.User != "" {
			if d.Reporter = w.account; d.Reporter == "" {
				d.Reporter = "an event"
			}
		}
	}})
	defer f.Close()
	// This is how client-go logs an event, which tells the parser what the event is about.
	fmt.Fprintf(f, "Event(v1.ObjectReference{Kind:%q, Namespace:%q, Name:%q, UID:%q, APIVersion:%q}): %s\n",
		ref.Kind, ref.Namespace, ref.Name, ref.UID, ref.APIVersion, strings.ReplaceAll(e.Message, "\n", "\r"))
}

func (r *podReader) wantsEventsOf(ctx context.Context, about Target, w workload) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.related[about] || r.wants(ctx, about, w) && (w.account != "" || r.Selector.Empty() && len(r.Targets) == 0) {
		return true
	}
	// A ReplicaSet is its Deployment's name and a hash.
	return w.account == "" && about.kind == kindReplicaSet &&
		slices.Contains(r.Targets, Target{kindDeployment, about.namespace, about.name[:max(0, strings.LastIndexByte(about.name, '-'))]})
}
