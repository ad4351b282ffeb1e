package pods

import (
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"
)

// pausingBody gives one byte after each pause, and then ends.
type pausingBody struct {
	cut    <-chan struct{}
	pauses []time.Duration
}

func (b *pausingBody) Read(p []byte) (int, error) {
	if len(b.pauses) == 0 {
		return 0, io.EOF
	}
	select {
	case <-b.cut:
		return 0, context.Canceled
	case <-time.After(b.pauses[0]):
	}
	b.pauses = b.pauses[1:]
	return copy(p, "x"), nil
}

func TestOnlySilenceTimesOut(t *testing.T) {
	const timeout, short, long = 10 * time.Second, 9 * time.Second, time.Hour
	for _, test := range []struct {
		name    string
		pauses  []time.Duration
		mayIdle bool
		want    string
		wantErr error
	}{
		{"slow but flowing", []time.Duration{short, short, short}, false, "xxx", nil},
		{"stalled", []time.Duration{short, long}, false, "x", errSilent},
		{"followed", []time.Duration{short, long}, true, "xx", nil},
	} {
		synctest.Test(t, func(t *testing.T) {
			stream, err := openTimed(t.Context(), timeout, test.mayIdle, func(ctx context.Context) (io.ReadCloser, error) {
				return io.NopCloser(&pausingBody{ctx.Done(), test.pauses}), nil
			})
			if err != nil {
				t.Fatal(err)
			}
			defer stream.Close()
			time.Sleep(long) // Waiting to be parsed is no silence.
			got, err := io.ReadAll(stream)
			if string(got) != test.want || !errors.Is(err, test.wantErr) {
				t.Errorf("%s: got %q and %v, want %q and %v", test.name, got, err, test.want, test.wantErr)
			}
		})
	}
}
