package pods

// A tail reads one container's log as one text, across cut streams and restarts.
//
// It makes attempt after attempt. Each takes a slot, asks for the log from the
// bookmark on, and reads the previous container's log too in case there was a
// restart. The server repeats some lines on every attempt, and the bookmark
// drops exactly those.
//
// Without Follow, the first attempt that succeeds is the last. With it, an
// attempt ends when its stream does, or when it has had its turn while other
// tails wait for a slot. The next starts after a growing delay, or as soon as
// the pod changes, until the pod is deleted.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rbactriage/rbactriage/internal/source"
)

const (
	minRetryDelay = 100 * time.Millisecond
	maxRetryDelay = 3 * time.Second
	// failuresToReport is how many attempts in a row may fail before the user is told.
	failuresToReport = 3
	// turnLength is how long a stream keeps its slot while others queue.
	turnLength = 2 * time.Second
)

// instance says which run of a container a log belongs to.
type instance int

const (
	currentInstance instance = iota
	previousInstance
)

type tail struct {
	*reader
	namespace, pod, container string
	feed                      *source.Feed
	entry                     *entry
	status                    atomic.Pointer[corev1.ContainerStatus]
	changed, deleted          chan struct{}
	// predecessorDone, if set, is closed when this tail may start to parse.
	predecessorDone <-chan struct{}

	bookmark bookmark
	// start is where --since begins the log.
	start *metav1.Time
	// connected says that the current log has been opened before.
	connected bool
	// unfinished is a last line that came without its newline.
	unfinished []byte
}

func newTail(r *reader, pod *corev1.Pod, container string, place *entry) *tail {
	name := pod.Namespace + "/" + pod.Name + "/" + container
	r.sink.Opened(name, 0)
	t := &tail{
		reader: r, namespace: pod.Namespace, pod: pod.Name, container: container, entry: place,
		feed:    source.NewFeed(entrySink{r.sink, place}, name, source.FeedOptions{Live: r.Follow, Reporter: accountOf(pod.Namespace, &pod.Spec)}),
		changed: make(chan struct{}, 1),
		deleted: make(chan struct{}),
	}
	if r.Since > 0 {
		t.start = &metav1.Time{Time: time.Now().Add(-r.Since)}
	}
	t.status.Store(&corev1.ContainerStatus{})
	t.takeStatus(pod)
	return t
}

// update takes the pod's new state, and cuts short any wait for the next attempt.
func (t *tail) update(pod *corev1.Pod) {
	t.takeStatus(pod)
	select {
	case t.changed <- struct{}{}:
	default:
	}
}

func (t *tail) takeStatus(pod *corev1.Pod) {
	t.entry.sawPod(pod)
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses, pod.Status.EphemeralContainerStatuses) {
		if status.Name == t.container {
			t.status.Store(&status)
		}
	}
}

func (t *tail) isTerminated() bool { return t.status.Load().State.Terminated != nil }

func (t *tail) hasRestarted() bool {
	status := t.status.Load()
	return status.RestartCount > 0 || status.LastTerminationState.Terminated != nil
}

func (t *tail) awaitPredecessor() {
	if t.predecessorDone != nil {
		<-t.predecessorDone
	}
}

func (t *tail) run(ctx context.Context) {
	defer t.feed.Close()
	failures := 0
	for delay := minRetryDelay; ; delay = min(2*delay, maxRetryDelay) {
		readUpTo := t.bookmark.since
		wasTerminated := t.isTerminated()
		err := t.attempt(ctx)
		if isNoLog(err) {
			t.entry.sawLog(LogAbsent)
			err = nil
		}
		advanced := !t.bookmark.since.Equal(readUpTo)
		if err == nil || advanced {
			failures = 0
		} else {
			failures++
		}
		isLasting := apierrors.IsForbidden(err) || failures == failuresToReport
		if isLasting {
			t.report(ctx, err)
		}
		if !t.Follow && (err == nil || isLasting) {
			return
		}

		if advanced {
			delay = minRetryDelay
		}
		retry := time.After(delay)
		// A cut stream ends as cleanly as a container does, so only the pod's status says that nothing more will come.
		readToEnd := err == nil && t.unfinished == nil
		if readToEnd && wasTerminated && t.isTerminated() {
			retry = nil
		}
		select {
		case <-ctx.Done():
			return
		case <-t.deleted:
			return
		case <-t.changed:
		case <-retry:
		}
	}
}

// isNoLog recognises the answers for a container that has not started, and for a pod that has just gone.
func isNoLog(err error) bool { return apierrors.IsBadRequest(err) || apierrors.IsNotFound(err) }

func (t *tail) report(ctx context.Context, cause error) {
	if ctx.Err() != nil {
		return
	}
	t.entry.sawLog(LogFailed)
	err := fmt.Errorf("reading the log of %s: %w", t.feed.Name(), cause)
	if t.Follow && !apierrors.IsForbidden(err) {
		t.sink.Warn(fmt.Errorf("%w; still trying", err))
	} else {
		t.fail(ctx, err)
	}
}

// attempt reads what is new, for as long as it has a slot.
func (t *tail) attempt(ctx context.Context) error {
	acquired := t.slots.acquire(ctx, t.warnOfQueue)
	if !acquired {
		return nil
	}
	defer t.slots.release()
	if !t.connected && t.hasRestarted() {
		if err := t.readPrevious(ctx); err != nil {
			return err
		}
	}
	turn, endTurn := context.WithCancel(ctx)
	defer endTurn()
	if t.Follow {
		t.running.Go(func() { t.yieldToQueue(turn, endTurn) })
	}
	err := t.readCurrent(ctx, turn)
	if turn.Err() == nil {
		return err
	}
	return nil // The stream was cut on purpose.
}

func (t *tail) warnOfQueue() {
	if t.Follow {
		t.sink.Warn(fmt.Errorf("more than %d logs to follow: the rest queue and take turns, so findings may come late; --max-streams raises the cap", t.MaxStreams))
	}
}

func (t *tail) yieldToQueue(turn context.Context, endTurn func()) {
	for {
		select {
		case <-turn.Done():
			return
		case <-time.After(turnLength):
			if t.slots.hasQueue() {
				endTurn()
			}
		}
	}
}

// readCurrent reads the running container's log until it ends or the turn does.
func (t *tail) readCurrent(ctx, turn context.Context) error {
	stream, err := t.open(turn, currentInstance)
	if err != nil {
		return err
	}
	defer stream.Close()
	// The container may have restarted since the last stream, before its status says so. The previous
	// log is asked for after the current one is open, so that no restart can fall between the two.
	if t.connected {
		if err := t.readPrevious(ctx); err != nil {
			return err
		}
	}
	part := logPart{skipsStart: t.limitsLines(), reachesEnd: !t.Follow}
	t.connected = true
	t.entry.sawLog(LogRead)
	return t.copyLines(stream, part)
}

// readPrevious reads what the container logged before its last restart. A crash-looping operator leaves its error there.
func (t *tail) readPrevious(ctx context.Context) error {
	stream, err := t.open(ctx, previousInstance)
	if t.isNoPreviousLog(err) {
		return nil
	}
	if err != nil {
		return err
	}
	defer stream.Close()
	if !t.connected {
		t.entry.sawLog(LogRead) // A container in back-off may have no other log.
	}
	return t.copyLines(stream, logPart{reachesEnd: true})
}

// isNoPreviousLog takes any error from the server to mean that there is none, unless the container is known to have restarted.
func (t *tail) isNoPreviousLog(err error) bool {
	if _, answered := errors.AsType[*apierrors.StatusError](err); !answered {
		return false
	}
	return isNoLog(err) || t.status.Load().RestartCount == 0
}

// limitsLines reports whether --tail applies. After the first stream, the bookmark says where to start.
func (t *tail) limitsLines() bool { return t.Tail >= 0 && !t.connected }

func (t *tail) open(ctx context.Context, which instance) (io.ReadCloser, error) {
	options := &corev1.PodLogOptions{
		Container:  t.container,
		Timestamps: true,
		Previous:   which == previousInstance,
		Follow:     t.Follow && which == currentInstance,
		SinceTime:  t.sinceTime(),
	}
	if t.limitsLines() {
		options.TailLines = &t.Tail
	}
	return t.streams.CoreV1().Pods(t.namespace).GetLogs(t.pod, options).Stream(ctx)
}

// sinceTime is the later of the start and the bookmark, or nil if there is neither.
func (t *tail) sinceTime() *metav1.Time {
	since := t.bookmark.since
	if since.IsZero() {
		return t.start
	}
	if t.start != nil && t.start.After(since) {
		return t.start
	}
	return &metav1.Time{Time: since}
}
