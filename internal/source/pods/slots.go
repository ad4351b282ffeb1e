package pods

import (
	"context"
	"sync/atomic"
)

// slots caps the open log streams. Waiters are served in order.
type slots struct {
	taken   chan struct{}
	waiting atomic.Int32
}

func newSlots(n int) *slots { return &slots{taken: make(chan struct{}, n)} }

// acquire calls queued if it has to wait. It reports false if ctx ended first.
func (s *slots) acquire(ctx context.Context, queued func()) bool {
	select {
	case s.taken <- struct{}{}:
		return true
	default:
	}
	queued()
	s.waiting.Add(1)
	defer s.waiting.Add(-1)
	select {
	case s.taken <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (s *slots) release() { <-s.taken }

func (s *slots) hasQueue() bool { return s.waiting.Load() > 0 }
