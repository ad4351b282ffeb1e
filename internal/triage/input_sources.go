package triage

import (
	"maps"
	"slices"

	"github.com/rbactriage/rbactriage/internal/outcome"
)

// sourceLedger makes sure that no source is taken for read without having said so.
type sourceLedger struct {
	// reading counts by name, since a file may be given twice.
	reading map[string]int
	ended   outcome.Reading
}

func (l *sourceLedger) open(name string) {
	if l.reading == nil {
		l.reading = map[string]int{}
	}
	l.reading[name]++
}

func (l *sourceLedger) end(source outcome.Source) {
	l.ended.Add(source)
	if l.reading[source.Name] > 1 {
		l.reading[source.Name]--
		return
	}
	delete(l.reading, source.Name)
}

func (l *sourceLedger) unended() []string { return slices.Sorted(maps.Keys(l.reading)) }
