// Package outcome holds the states that a run's sources and grants end in.
// The closing line and the exit code come from these states alone.
package outcome

// SourceState is how much of a source was read.
type SourceState string

// The states of a source.
const (
	// Read is to the source's end or, for one that has no end, until the user stopped it.
	Read       SourceState = "read"
	PartlyRead SourceState = "partly read"
	Unread     SourceState = "unread"
)

// Source is what became of a source.
type Source struct {
	Name  string
	State SourceState
	// Err says why it was not read whole. It is nil if another source has given the same reason.
	Err error
}

// Interruption is the Err of a source that the user stopped before its end.
type Interruption string

func (i Interruption) Error() string { return string(i) }

// Whole is a source that was read.
func Whole(name string) Source { return Source{Name: name, State: Read} }

// Missed is a source of which nothing was read.
func Missed(name string, err error) Source { return Source{Name: name, State: Unread, Err: err} }

// Cut is a source of which only a part was read.
func Cut(name string, err error) Source { return Source{Name: name, State: PartlyRead, Err: err} }
