// Package follow reads files as they grow and rotate.
package follow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/rbactriage/rbactriage/internal/source"
	"github.com/rbactriage/rbactriage/internal/textfile"
)

const (
	// rotatedIdle is how long a file that lost its name is still read, since its writer may not have reopened yet.
	rotatedIdle = 5 * time.Second
	// Files are polled quickly where there are no notifications, and slowly beside them, since network file systems send none and say nothing.
	fastPoll = 100 * time.Millisecond
	slowPoll = time.Second
	// settleTime spaces out rounds, so that a busy writer does not cause one for each line.
	settleTime = 10 * time.Millisecond
)

// follower follows files by name, as tail -F does. A notification only starts
// a round: each round compares the names with the open files, so an overflow or
// a lost notification can delay a line but never lose one.
type follower struct {
	sink    source.Sink
	paths   []string
	watcher *fsnotify.Watcher
	polling bool
	open    []*followedFile
	// done are files that were read to their end, or are not to be read, as they were then.
	done    map[string]os.FileInfo
	started bool
}

// Files reads files and folders, then keeps reading them until ctx ends.
func Files(ctx context.Context, sink source.Sink, paths []string) {
	watcher, err := fsnotify.NewWatcher()
	follow(ctx, sink, paths, watcher, err)
}

func follow(ctx context.Context, sink source.Sink, paths []string, watcher *fsnotify.Watcher, watchErr error) {
	f := &follower{sink: sink, paths: paths, watcher: watcher, done: map[string]os.FileInfo{}}
	var events <-chan fsnotify.Event
	var overflows <-chan error
	if watchErr != nil {
		f.fallBackToPolling(watchErr)
	} else {
		defer watcher.Close()
		events, overflows = watcher.Events, watcher.Errors
	}
	for {
		wait := slowPoll
		if missing := f.round(ctx); missing || f.polling {
			wait = fastPoll
		}
		select {
		case <-ctx.Done():
			for _, file := range f.open {
				file.abandon()
			}
			return
		case <-events:
		case err := <-overflows:
			if !errors.Is(err, fsnotify.ErrEventOverflow) {
				f.fallBackToPolling(err)
			}
		case <-time.After(wait):
		}
		for settled := time.After(settleTime); settled != nil; {
			select {
			case <-events:
			case <-settled:
				settled = nil
			}
		}
	}
}

func (f *follower) fallBackToPolling(cause error) {
	if !f.polling {
		f.polling = true
		f.sink.Warn(fmt.Errorf("polling for changes, because file notifications are not available: %w", cause))
	}
}

func (f *follower) watch(dir string) {
	if f.polling {
		return
	}
	if err := f.watcher.Add(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.fallBackToPolling(err)
	}
}

// round opens what is new and reads what has grown. It reports whether a path is missing.
func (f *follower) round(ctx context.Context) (missing bool) {
	names, missing := f.list()
	for _, file := range f.open {
		info, err := os.Stat(file.name)
		if file.named && (err != nil || !os.SameFile(info, file.info)) {
			file.named, file.lastRead = false, time.Now()
		}
	}
	present := map[string]os.FileInfo{}
	for _, name := range names {
		f.consider(ctx, name, present)
	}
	f.done, f.started = present, true
	f.open = slices.DeleteFunc(f.open, func(file *followedFile) bool {
		if file.read(ctx); file.named || time.Since(file.lastRead) < rotatedIdle {
			return false
		}
		if info, err := file.handle.Stat(); err == nil {
			f.done["\x00"+file.name+info.ModTime().String()] = info
		}
		file.close()
		return true
	})
	return missing
}

// consider opens a file unless it is known under any name.
func (f *follower) consider(ctx context.Context, c candidate, present map[string]os.FileInfo) {
	info, err := os.Stat(c.name)
	if err != nil || !info.Mode().IsRegular() || f.isOpen(c, info) {
		return
	}
	if f.isDone(c, info) || !f.started && !c.wanted || f.started && f.isCopy(c) {
		present[c.name] = info
		return
	}
	file, err := openFollowed(f.sink, c.name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		f.sink.Fail(textfile.WithoutOperation(err))
	case f.isOpen(c, file.info): // Another file took the name since the stat.
		file.handle.Close()
	case file.isCompressed() || f.started && strings.HasSuffix(c.name, ".gz"):
		if !f.started { // One that appears later was made from a file that has been read.
			source.Stream(ctx, f.sink, c.name, file.handle)
		}
		file.handle.Close()
		present[c.name] = info
	default:
		file.name, file.named = cmp.Or(c.rotationOf, c.name), c.rotationOf == ""
		if target, err := filepath.EvalSymlinks(c.name); err == nil {
			f.watch(filepath.Dir(target))
		}
		f.sink.Opened(c.name, 0)
		f.open = append(f.open, file)
	}
}

// isCopy recognises a new generation of a file that was never renamed: a copy of what was read before a truncation.
func (f *follower) isCopy(c candidate) bool {
	kept := false
	for _, file := range f.open {
		if file.name == c.rotationOf {
			if kept = true; !file.named {
				return false
			}
		}
	}
	return kept
}

func (f *follower) isOpen(c candidate, info os.FileInfo) bool {
	for _, file := range f.open {
		if os.SameFile(info, file.info) {
			if !file.named && c.rotationOf == "" {
				file.name, file.named = c.name, true
			}
			return true
		}
	}
	return false
}

// isDone compares times too, since a deleted file's inode may be given to a new one.
func (f *follower) isDone(c candidate, info os.FileInfo) bool {
	if known, ok := f.done[c.name]; ok && os.SameFile(known, info) && (c.rotationOf != "" || known.ModTime().Equal(info.ModTime())) {
		return true
	}
	for _, known := range f.done {
		if os.SameFile(known, info) && known.ModTime().Equal(info.ModTime()) {
			return true
		}
	}
	return false
}
