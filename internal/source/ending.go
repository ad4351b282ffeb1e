package source

import (
	"errors"
	"fmt"

	"github.com/rbactriage/rbactriage/internal/outcome"
)

var (
	// ErrInterrupted is why a source that has an end was only partly read.
	ErrInterrupted error = outcome.Interruption("interrupted before its end")
	// ErrNotReached names no source, so that thousands of them give one notice.
	ErrNotReached error = outcome.Interruption("interrupted before every file was read")
)

// undecodableError is a failure that came before the first byte of text.
type undecodableError struct{ error }

func (e undecodableError) Unwrap() error { return e.error }

// ending gives the state of a source whose reading returned err.
func ending(name string, err error) outcome.Source {
	if err == nil {
		return outcome.Whole(name)
	}
	named := fmt.Errorf("%s: %w", name, err)
	if errors.As(err, new(undecodableError)) {
		return outcome.Missed(name, named)
	}
	return outcome.Cut(name, named)
}
