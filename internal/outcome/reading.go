package outcome

import (
	"errors"
	"fmt"
	"strings"
)

// Reading counts a run's sources by their state.
type Reading struct {
	Read, PartlyRead, Unread int
	// Stopped are those of the partly read and unread that the user stopped.
	Stopped int
}

// Add counts a source.
func (r *Reading) Add(source Source) {
	switch source.State {
	case Read:
		r.Read++
		return
	case PartlyRead:
		r.PartlyRead++
	case Unread:
		r.Unread++
	}
	if errors.As(source.Err, new(Interruption)) {
		r.Stopped++
	}
}

// Sources counts them all.
func (r Reading) Sources() int { return r.Read + r.PartlyRead + r.Unread }

// IsWhole reports whether every source was read.
func (r Reading) IsWhole() bool { return r.PartlyRead+r.Unread == 0 }

// HasFailed reports whether a source was not read, for another reason than that the user stopped it.
func (r Reading) HasFailed() bool { return r.PartlyRead+r.Unread > r.Stopped }

// Gap says what was not read, as in "of 3 sources, 1 was partly read and 1 was unread". It is empty if all was.
func (r Reading) Gap() string {
	switch {
	case r.IsWhole():
		return ""
	case r.Sources() == 1 && r.Unread == 1:
		return "the source was " + string(Unread)
	case r.Sources() == 1:
		return "the source was " + string(PartlyRead)
	}
	var parts []string
	if r.PartlyRead > 0 {
		parts = append(parts, countIn(r.PartlyRead, PartlyRead))
	}
	if r.Unread > 0 {
		parts = append(parts, countIn(r.Unread, Unread))
	}
	return fmt.Sprintf("of %d sources, %s", r.Sources(), strings.Join(parts, " and "))
}

func countIn(n int, state SourceState) string {
	if n == 1 {
		return fmt.Sprintf("1 was %s", state)
	}
	return fmt.Sprintf("%d were %s", n, state)
}
