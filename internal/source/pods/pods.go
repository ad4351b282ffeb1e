// Package pods reads pods' logs and Warning events from a cluster.
package pods

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"github.com/rbactriage/rbactriage/internal/source"
	"github.com/rbactriage/rbactriage/suggest"
)

// Query says which logs and events to read.
type Query struct {
	// Namespace is empty for all namespaces.
	Namespace string
	Targets   []Target
	Selector  labels.Selector
	Container string
	Since     time.Duration
	// Tail is negative for whole logs.
	Tail       int64
	Follow     bool
	MaxStreams int
}

// RefusedError means that the cluster refused rbactriage's own request.
type RefusedError struct {
	Err error
	// Needs are all the requests that the query makes. Their User is empty.
	Needs []suggest.Request
}

func (e *RefusedError) Error() string { return e.Err.Error() }

// podReader reads the logs and events of one query.
type podReader struct {
	Query
	sink         source.Sink
	api, streams kubernetes.Interface
	workloads    workloads
	selectors    []labels.Selector
	slots        *slots
	running      sync.WaitGroup
	refused      sync.Once

	mu    sync.Mutex
	tails map[types.UID]map[string]*tail
	// finished has a channel for each tail so far, closed once it and all before it are done.
	finished []chan struct{}
	// related are the wanted pods and their owners, whose events are wanted too.
	related map[Target]bool
}

// Read reads pods' logs and events, to their end or, with Follow, until ctx ends. streams must have no timeout.
func Read(ctx context.Context, sink source.Sink, api, streams kubernetes.Interface, query Query) {
	r := &podReader{
		Query: query, sink: sink, api: api, streams: streams, workloads: workloads{client: api}, slots: newSlots(query.MaxStreams),
		tails: map[types.UID]map[string]*tail{}, related: map[Target]bool{},
	}
	defer r.running.Wait()
	if err := r.resolveTargets(ctx); err != nil {
		r.fail(ctx, err)
		return
	}
	pods := r.listWatch("pods", func(options *metav1.ListOptions) {
		options.LabelSelector = r.Selector.String()
		if len(r.Targets) == 1 && len(r.selectors) == 1 {
			options.LabelSelector = strings.Trim(options.LabelSelector+","+r.selectors[0].String(), ",")
		}
	})
	if err := eachItem(ctx, pods, func(pod *corev1.Pod) { r.sawPod(ctx, pod) }); err != nil {
		r.fail(ctx, fmt.Errorf("listing pods: %w", err))
		return
	}
	if len(r.tails) == 0 {
		r.sink.Warn(errors.New("no running pod or container matches, so there are only events to read"))
	}
	if r.Follow {
		r.running.Go(func() { watch(ctx, r, pods, func(pod *corev1.Pod) { r.sawPod(ctx, pod) }, r.lostPod) })
	} else {
		r.running.Wait() // Events come last, so that each run gives the same order.
	}
	r.readEvents(ctx)
}

func (r *podReader) resolveTargets(ctx context.Context) error {
	for i := range r.Targets {
		t := &r.Targets[i]
		t.namespace = r.Namespace
		w, err := r.workloads.get(ctx, *t)
		if apierrors.IsNotFound(err) && r.Follow && t.kind == kindPod {
			r.sink.Warn(fmt.Errorf("%w; waiting for it", err))
		} else if err != nil {
			return err
		}
		if r.related[*t] = true; w.selector != nil {
			selector, err := metav1.LabelSelectorAsSelector(w.selector)
			if err != nil {
				return err
			}
			r.selectors = append(r.selectors, selector)
		}
	}
	return nil
}

// wants reports whether a pod, or a workload with such pods, is one that the query names.
func (r *podReader) wants(ctx context.Context, self Target, w workload) bool {
	isTarget := func(t Target) bool { return slices.Contains(r.Targets, t) }
	return r.Selector.Matches(w.podLabels) && (len(r.Targets) == 0 || isTarget(self) ||
		slices.ContainsFunc(r.selectors, func(s labels.Selector) bool { return s.Matches(w.podLabels) }) ||
		slices.ContainsFunc(r.Targets, func(t Target) bool { return t.kind != kindPod }) && slices.ContainsFunc(r.workloads.lineage(ctx, w), isTarget))
}

// sawPod starts reading a wanted pod's containers, or tells their tails that it changed.
func (r *podReader) sawPod(ctx context.Context, pod *corev1.Pod) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tails[pod.UID] == nil {
		self, w := Target{kindPod, pod.Namespace, pod.Name}, podWorkload(pod)
		if !r.wants(ctx, self, w) {
			return
		}
		if len(r.Targets) > 0 || !r.Selector.Empty() {
			for _, t := range append(r.workloads.lineage(ctx, w), self) {
				r.related[t] = true
			}
		}
	}
	for _, name := range containerNames(pod) {
		if r.Container != "" && name != r.Container || pod.Spec.NodeName == "" {
			continue
		}
		if t := r.tails[pod.UID][name]; t != nil {
			t.update(pod)
			continue
		}
		if r.tails[pod.UID] == nil {
			r.tails[pod.UID] = map[string]*tail{}
		}
		t := newTail(r, pod, name)
		r.tails[pod.UID][name] = t
		r.launch(ctx, t)
	}
}

// launch starts a tail. Without Follow, tails are parsed strictly in turn, so that
// each run gives the same result, and a few open their streams ahead to hide the latency.
func (r *podReader) launch(ctx context.Context, t *tail) {
	if r.Follow {
		r.running.Go(func() { t.run(ctx) })
		return
	}
	ahead, earlier, done := min(8, r.MaxStreams), r.finished, make(chan struct{})
	if r.finished = append(r.finished, done); len(earlier) > 0 {
		t.awaitTurn = func() { <-earlier[len(earlier)-1] }
	}
	r.running.Go(func() {
		defer close(done)
		if len(earlier) >= ahead {
			<-earlier[len(earlier)-ahead]
		}
		t.run(ctx)
		t.awaitTurn()
	})
}

func containerNames(pod *corev1.Pod) []string {
	var names []string
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		names = append(names, c.Name)
	}
	for _, c := range pod.Spec.EphemeralContainers {
		names = append(names, c.Name)
	}
	return names
}

func (r *podReader) lostPod(pod *corev1.Pod) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, t := range r.tails[pod.UID] {
		close(t.deleted)
	}
	delete(r.tails, pod.UID)
	if self := (Target{kindPod, pod.Namespace, pod.Name}); !slices.Contains(r.Targets, self) {
		delete(r.related, self)
	}
}

// fail reports input that could not be read. Of many refusals, it reports one, with all that the query needs.
func (r *podReader) fail(ctx context.Context, err error) {
	switch {
	case ctx.Err() != nil:
	case apierrors.IsForbidden(err):
		r.refused.Do(func() { r.sink.Fail(&RefusedError{Err: err, Needs: r.needs()}) })
	default:
		r.sink.Fail(err)
	}
}

func (r *podReader) needs() []suggest.Request {
	needs := []suggest.Request{
		{Verb: "get", Resource: "pods"}, {Verb: "list", Resource: "pods"}, {Verb: "get", Resource: "pods", Subresource: "log"}, {Verb: "list", Resource: "events"},
	}
	if r.Follow {
		needs = append(needs, suggest.Request{Verb: "watch", Resource: "pods"}, suggest.Request{Verb: "watch", Resource: "events"})
	}
	reads := map[workloadKind][]string{
		kindDeployment: {"deployments.apps", "replicasets.apps"}, kindStatefulSet: {"statefulsets.apps"}, kindDaemonSet: {"daemonsets.apps"},
		kindReplicaSet: {"replicasets.apps"}, kindJob: {"jobs.batch"}, kindCronJob: {"cronjobs.batch", "jobs.batch"},
	}
	for _, t := range r.Targets {
		for _, name := range reads[t.kind] {
			resource, group, _ := strings.Cut(name, ".")
			needs = append(needs, suggest.Request{Verb: "get", Group: group, Resource: resource})
		}
	}
	for i := range needs {
		needs[i].Namespace = r.Namespace
	}
	return needs
}
