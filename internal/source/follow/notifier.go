package follow

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// Files are polled quickly where there are no notifications, and slowly beside them, since network file systems send none and say nothing.
	fastPoll = 100 * time.Millisecond
	slowPoll = time.Second
	// settleTime spaces out rounds, so that a busy writer does not cause one for each line.
	settleTime = 10 * time.Millisecond
)

// notifier says when the next round is due.
type notifier struct {
	warn    func(error)
	polling bool
	// These are nil if notifications could not be set up.
	watcher *fsnotify.Watcher
	events  <-chan fsnotify.Event
	errors  <-chan error
}

func newNotifier(warn func(error)) *notifier {
	n := &notifier{warn: warn}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		n.fallBackToPolling(err)
		return n
	}
	n.watcher, n.events, n.errors = watcher, watcher.Events, watcher.Errors
	return n
}

func (n *notifier) close() {
	if n.watcher != nil {
		n.watcher.Close()
	}
}

// watch asks for notifications about the files in a folder.
func (n *notifier) watch(dir string) {
	if n.polling {
		return
	}
	err := n.watcher.Add(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		n.fallBackToPolling(err)
	}
}

// wait returns when files may have changed, or with an error when ctx ends. A missing path's folder may not be there to watch.
func (n *notifier) wait(ctx context.Context, pathIsMissing bool) error {
	interval := slowPoll
	if n.polling || pathIsMissing {
		interval = fastPoll
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-n.events:
	case err := <-n.errors:
		if !errors.Is(err, fsnotify.ErrEventOverflow) {
			n.fallBackToPolling(err)
		}
	case <-time.After(interval):
	}
	n.settle()
	return nil
}

// settle drops the notifications that the next round will cover anyway.
func (n *notifier) settle() {
	settled := time.After(settleTime)
	for {
		select {
		case <-n.events:
		case <-settled:
			return
		}
	}
}

func (n *notifier) fallBackToPolling(cause error) {
	if n.polling {
		return
	}
	n.polling = true
	n.warn(fmt.Errorf("polling for changes, because file notifications are not available: %w", cause))
}
