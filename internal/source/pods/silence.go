package pods

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

var errSilent = errors.New("nothing came")

// timedStream is a stream that fails when the server keeps it waiting. Only the waits count,
// so a log may take any time while it flows, or while it waits to be parsed.
type timedStream struct {
	body    io.ReadCloser
	timeout time.Duration
	// mayIdle is for a followed log, which is silent for as long as its container is.
	mayIdle bool
	timer   *time.Timer
	cancel  context.CancelFunc
}

// openTimed gives open the timeout to answer, and each read as long again unless mayIdle is set.
func openTimed(ctx context.Context, timeout time.Duration, mayIdle bool, open func(context.Context) (io.ReadCloser, error)) (io.ReadCloser, error) {
	ctx, cancel := context.WithCancel(ctx)
	s := &timedStream{timeout: timeout, mayIdle: mayIdle, cancel: cancel, timer: time.AfterFunc(timeout, cancel)}
	body, err := open(ctx)
	s.body = body
	err = s.endWait(err)
	if err == nil {
		return s, nil
	}
	cancel()
	if body != nil {
		_ = body.Close() // It came too late.
	}
	return nil, err
}

func (s *timedStream) Read(p []byte) (int, error) {
	if s.mayIdle {
		return s.body.Read(p)
	}
	s.timer.Reset(s.timeout)
	n, err := s.body.Read(p)
	return n, s.endWait(err)
}

func (s *timedStream) endWait(err error) error {
	wasInTime := s.timer.Stop()
	if wasInTime {
		return err
	}
	return fmt.Errorf("%w for %s; --request-timeout sets how long to wait", errSilent, s.timeout)
}

func (s *timedStream) Close() error {
	defer s.cancel()
	return s.body.Close()
}
