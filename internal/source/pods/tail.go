package pods

import (
	"bufio"
	"bytes"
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
	"github.com/rbactriage/rbactriage/parser"
)

const (
	firstRetry = 100 * time.Millisecond
	lastRetry  = 3 * time.Second
	// turnLength is how long a stream keeps its slot while others queue.
	turnLength = 2 * time.Second
	// maxLogLine matches the parser's limit on a record.
	maxLogLine = 4 << 20
)

// tail reads one container's log as one stream, across cuts and restarts.
type tail struct {
	*podReader
	namespace, pod, container string
	feed                      *source.Feed
	status                    atomic.Pointer[corev1.ContainerStatus]
	changed, deleted          chan struct{}

	awaitTurn func()

	bookmark bookmark
	// start is where the first read began, and connected says that it did.
	start     *metav1.Time
	connected bool
	// unfinished is a last line that came without its newline.
	unfinished []byte
}

func newTail(r *podReader, pod *corev1.Pod, container string) *tail {
	t := &tail{podReader: r, namespace: pod.Namespace, pod: pod.Name, container: container, changed: make(chan struct{}, 1), deleted: make(chan struct{}), awaitTurn: func() {}}
	name, account := pod.Namespace+"/"+pod.Name+"/"+container, accountOf(pod.Namespace, &pod.Spec)
	r.sink.Opened(name, 0)
	t.feed = source.NewFeed(r.sink, name, source.FeedOptions{Live: r.Follow, Stamp: func(d *parser.Denial) { d.Reporter = account }})
	if r.Since > 0 {
		t.start = &metav1.Time{Time: time.Now().Add(-r.Since)}
	}
	t.status.Store(&corev1.ContainerStatus{})
	t.update(pod)
	<-t.changed
	return t
}

func (t *tail) update(pod *corev1.Pod) {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses, pod.Status.EphemeralContainerStatuses) {
		if status.Name == t.container {
			t.status.Store(&status)
		}
	}
	select {
	case t.changed <- struct{}{}:
	default:
	}
}

func (t *tail) run(ctx context.Context) {
	const attemptsWithoutFollow = 3
	defer t.feed.Close()
	for delay, failures := firstRetry, 0; ; delay = min(2*delay, lastRetry) {
		before, stopped := t.bookmark.since, t.status.Load().State.Terminated != nil
		err := t.readOnce(ctx)
		if apierrors.IsBadRequest(err) || apierrors.IsNotFound(err) {
			err = nil // The container has not started, or its pod has just gone.
		}
		if failures++; err == nil || t.bookmark.since != before {
			failures = 0
		}
		if err != nil && (apierrors.IsForbidden(err) || failures == attemptsWithoutFollow) {
			t.report(ctx, fmt.Errorf("reading the log of %s: %w", t.feed.Name(), err))
		}
		if !t.Follow && (err == nil || failures == attemptsWithoutFollow || apierrors.IsForbidden(err)) {
			return
		}
		if t.bookmark.since != before {
			delay = firstRetry
		}
		// A cut stream ends as cleanly as a container does, so only the pod's status says that nothing more will come.
		retry := time.After(delay)
		if stopped && err == nil && t.unfinished == nil && t.status.Load().State.Terminated != nil {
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

func (t *tail) report(ctx context.Context, err error) {
	if t.Follow && !apierrors.IsForbidden(err) && ctx.Err() == nil {
		t.sink.Warn(fmt.Errorf("%w; still trying", err))
	} else {
		t.fail(ctx, err)
	}
}

func (t *tail) readOnce(ctx context.Context) error {
	if !t.slots.acquire(ctx, func() {
		if t.Follow {
			t.sink.Warn(fmt.Errorf("more than %d logs to follow: the rest queue and take turns, so findings may come late; --max-streams raises the cap", t.MaxStreams))
		}
	}) {
		return nil
	}
	defer t.slots.release()
	if status := t.status.Load(); !t.connected && (status.RestartCount > 0 || status.LastTerminationState.Terminated != nil) {
		if err := t.readPrevious(ctx); err != nil {
			return err
		}
	}
	turn, endTurn := context.WithCancel(ctx)
	defer endTurn()
	if t.Follow {
		t.running.Go(func() { t.yieldToQueue(turn, endTurn) })
	}
	current, err := t.open(turn, false)
	if err == nil {
		defer current.Close()
		// The container may have restarted since the last stream, before its status says so. The previous
		// log is asked for after the current one is open, so that no restart can fall between the two.
		if t.connected {
			err = t.readPrevious(ctx)
		}
	}
	if err == nil {
		err = t.copy(current, !t.Follow, !t.connected && t.Tail >= 0)
	}
	if turn.Err() != nil {
		return nil
	}
	return err
}

func (t *tail) yieldToQueue(turn context.Context, endTurn func()) {
	for {
		select {
		case <-turn.Done():
			return
		case <-time.After(turnLength):
			if t.slots.waiting.Load() > 0 {
				endTurn()
			}
		}
	}
}

// readPrevious reads what the container logged before its last restart. A crash-looping operator leaves its error there.
func (t *tail) readPrevious(ctx context.Context) error {
	previous, err := t.open(ctx, true)
	if _, answered := errors.AsType[*apierrors.StatusError](err); answered && (apierrors.IsBadRequest(err) || apierrors.IsNotFound(err) || t.status.Load().RestartCount == 0) {
		return nil // There is none.
	} else if err != nil {
		return err
	}
	defer previous.Close()
	wasConnected := t.connected
	err = t.copy(previous, true, false)
	t.connected = wasConnected
	return err
}

func (t *tail) open(ctx context.Context, previous bool) (io.ReadCloser, error) {
	options := &corev1.PodLogOptions{Container: t.container, Timestamps: true, Previous: previous, Follow: t.Follow && !previous, SinceTime: t.start}
	if since := t.bookmark.since; !since.IsZero() && (t.start == nil || since.After(t.start.Time)) {
		options.SinceTime = &metav1.Time{Time: since}
	}
	if !t.connected && t.Tail >= 0 {
		options.TailLines = &t.Tail
	}
	return t.streams.CoreV1().Pods(t.namespace).GetLogs(t.pod, options).Stream(ctx)
}

// copy feeds a stream's new lines to the parser. whole says that its end is the log's end, and tailed that its start is not the log's.
func (t *tail) copy(stream io.Reader, whole, tailed bool) error {
	t.awaitTurn()
	t.connected = true
	t.bookmark.resume()
	if opened := time.Now(); tailed {
		defer func() {
			if tailed { // No line came, so only the clock can mark the start.
				t.bookmark.floor = opened
			}
		}()
	}
	reader := bufio.NewReaderSize(stream, 16<<10)
	var at time.Time
	for {
		line, err := readLine(reader)
		if errors.Is(err, io.EOF) && len(line) > 0 && (whole || bytes.Equal(line, t.unfinished)) {
			line, t.unfinished = append(line, '\n'), nil // It came twice alike, so it is all there is.
		} else if err != nil {
			if !whole {
				t.unfinished = append([]byte(nil), line...)
			}
			line = nil
		}
		if len(line) > maxLogLine {
			t.sink.Warn(fmt.Errorf("%s: a line is longer than the limit of %d MiB, and its middle was dropped", t.feed.Name(), maxLogLine>>20))
		}
		if len(line) > 0 {
			stamp, text, _ := bytes.Cut(line, []byte(" "))
			if parsed, err := time.Parse(time.RFC3339Nano, string(stamp)); err == nil {
				at, line = parsed, text
			}
			if tailed {
				t.bookmark.floor, tailed = at, false
			}
			if t.bookmark.isNew(at, line) {
				_, _ = t.feed.Write(line) // A feed never fails.
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// readLine returns a line with its newline. Of a line longer than maxLogLine, it keeps that much and the end.
func readLine(reader *bufio.Reader) ([]byte, error) {
	var long []byte
	for {
		piece, err := reader.ReadSlice('\n')
		if !errors.Is(err, bufio.ErrBufferFull) {
			if long == nil {
				return piece, err
			}
			return append(long, piece...), err
		}
		if len(long) < maxLogLine {
			long = append(long, piece...)
		}
	}
}
