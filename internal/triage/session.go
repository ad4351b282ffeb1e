// Package triage holds one run's state: the findings so far, the evidence and
// the user's choices. The plain outputs and the TUI both ask it for the plan.
package triage

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rbactriage/rbactriage/internal/cluster"
	"github.com/rbactriage/rbactriage/internal/manifest"
	"github.com/rbactriage/rbactriage/parser"
	"github.com/rbactriage/rbactriage/suggest"
)

// Session is a source.Sink. It is safe for concurrent use.
type Session struct {
	// OnNotice, if set before any source starts, is called for each new warning or failure.
	OnNotice func(Notice)

	// KeepFresh, if set before any source starts, queues new findings for TakeFresh.
	KeepFresh bool

	lines, bytes atomic.Int64
	// clock is the time of the last Progress, which is cheaper than the time of each denial.
	clock   atomic.Int64
	changed chan struct{}

	mu        sync.Mutex
	options   suggest.Options
	collector parser.Collector
	// fresh are the findings that TakeFresh has not yet returned, as they were first seen.
	fresh   []parser.Finding
	tallies map[string]*Tally
	status  Status
	noticed map[string]bool
	// revision rises whenever the fixes may have changed. A repeat of a known denial does not change them.
	revision int

	pastedText map[string][]byte
	pasted     *suggest.Evidence
	live       suggest.Evidence
	client     *cluster.Client
}

// Notice is something to tell the user.
type Notice struct {
	Err error
	// Failure says that some input could not be read.
	Failure bool
}

// Status says how far the reading has come.
type Status struct {
	Sources     int
	LastSource  string
	Lines       int64
	Bytes, Size int64
	Denials     int
	Notices     []Notice
	Failed      bool
	Done        bool
	// Context names the cluster in use, if any.
	Context  string
	Revision int
}

// NewSession starts a session. The options' evidence is the manifests'.
func NewSession(options suggest.Options) *Session {
	options.Choices = map[string]suggest.Choice{}
	return &Session{
		options: options, changed: make(chan struct{}, 1),
		tallies: map[string]*Tally{}, noticed: map[string]bool{}, pastedText: map[string][]byte{},
	}
}

// Changed receives after any change. It is for one reader.
func (s *Session) Changed() <-chan struct{} { return s.changed }

func (s *Session) signal() {
	if len(s.changed) > 0 {
		return // Cheaper than the select, and this runs for every denial.
	}
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

func (s *Session) update(change func()) {
	s.mu.Lock()
	change()
	s.mu.Unlock()
	s.signal()
}

// Denial implements source.Sink.
func (s *Session) Denial(d parser.Denial) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status.Denials++
	id, isNew := s.collector.Add(d)
	if isNew {
		s.tallies[id] = &Tally{}
		if s.revision++; s.KeepFresh {
			s.fresh = append(s.fresh, parser.Finding{ID: id, Denial: d, Count: 1})
		}
	}
	if tally := s.tallies[id]; tally != nil {
		tally.Count, tally.LastSeen = tally.Count+1, time.Unix(s.clock.Load(), 0)
	}
	s.signal()
}

// Opened implements source.Sink.
func (s *Session) Opened(name string, size int64) {
	s.update(func() {
		s.status.Sources, s.status.LastSource, s.status.Size = s.status.Sources+1, name, s.status.Size+size
	})
}

// Progress implements source.Sink.
func (s *Session) Progress(lines int, bytes int64) {
	s.clock.Store(time.Now().Unix())
	s.lines.Add(int64(lines))
	s.bytes.Add(bytes)
	s.signal()
}

// Manifests implements source.Sink.
func (s *Session) Manifests(name string, text []byte) {
	s.update(func() { s.pastedText[name], s.pasted, s.revision = text, nil, s.revision+1 })
}

// Warn implements source.Sink.
func (s *Session) Warn(err error) { s.Notify(Notice{Err: err}) }

// Fail implements source.Sink.
func (s *Session) Fail(err error) { s.Notify(Notice{Err: err, Failure: true}) }

// Notify records a notice, once.
func (s *Session) Notify(n Notice) {
	const remembered = 1000
	repeated := false
	s.update(func() {
		s.status.Failed = s.status.Failed || n.Failure
		if repeated = s.noticed[n.Err.Error()]; !repeated && len(s.noticed) < remembered {
			s.noticed[n.Err.Error()], s.status.Notices = true, append(s.status.Notices, n)
		}
	})
	if !repeated && s.OnNotice != nil {
		s.OnNotice(n)
	}
}

// Finish records that every source has ended.
func (s *Session) Finish() {
	var err error
	s.update(func() { s.status.Done, err = true, s.collector.Err() })
	if err != nil {
		s.Warn(err)
	}
}

// Status returns the state of the reading.
func (s *Session) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := s.status
	status.Lines, status.Bytes, status.Revision = s.lines.Load(), s.bytes.Load(), s.revision
	return status
}

// Tally is how often a finding has been seen, and when its latest record arrived.
type Tally struct {
	Count    int
	LastSeen time.Time
}

// Tallies returns the tallies of these findings.
func (s *Session) Tallies(ids []string) []Tally {
	s.mu.Lock()
	defer s.mu.Unlock()
	tallies := make([]Tally, len(ids))
	for i, id := range ids {
		tallies[i] = *s.tallies[id]
	}
	return tallies
}

// TakeFresh returns the findings that are new since the last call.
func (s *Session) TakeFresh() []parser.Finding {
	s.mu.Lock()
	defer s.mu.Unlock()
	fresh := s.fresh
	s.fresh = nil
	return fresh
}

// Choose changes the user's decision about some findings.
func (s *Session) Choose(change func(*suggest.Choice), ids ...string) {
	s.update(func() {
		for _, id := range ids {
			choice := s.options.Choices[id]
			change(&choice)
			s.options.Choices[id] = choice
		}
		s.revision++
	})
}

// Choice returns the user's decision about a finding.
func (s *Session) Choice(id string) suggest.Choice {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.options.Choices[id]
}

// Findings returns the findings as the parser gave them.
func (s *Session) Findings() []parser.Finding {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.collector.Findings()
}

// Plan returns the plan for all that has been read. It contacts nothing.
func (s *Session) Plan() suggest.Plan { return suggest.Suggest(s.Findings(), s.Options()) }

// Options returns a copy of the options, with all the evidence.
func (s *Session) Options() suggest.Options {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pasted == nil {
		s.pasted = &suggest.Evidence{}
		for _, name := range slices.Sorted(maps.Keys(s.pastedText)) {
			found := manifest.Pasted(name, s.pastedText[name])
			manifest.Merge(s.pasted, &found)
		}
	}
	options := s.options
	options.Choices = maps.Clone(options.Choices)
	options.Evidence = suggest.Evidence{Complete: s.live.Complete, UnreadRoles: s.live.UnreadRoles, Reviews: maps.Clone(s.live.Reviews)}
	for _, more := range []*suggest.Evidence{&s.options.Evidence, &s.live, s.pasted} {
		manifest.Merge(&options.Evidence, more)
	}
	return options
}

// PlanFor returns a plan with one finding and its own fixes. It is empty if --subject leaves the finding out.
func (s *Session) PlanFor(f parser.Finding) suggest.Plan {
	findings := []parser.Finding{f}
	if f.User == "" {
		// The accounts in the same log are the clue to who a nameless caller is.
		for _, other := range s.Findings() {
			if other.User != "" && other.Source == f.Source {
				findings = append(findings, other)
			}
		}
	}
	options := s.Options()
	for _, other := range findings[1:] {
		options.Choices[other.ID] = suggest.Choice{Skip: true}
	}
	plan := suggest.Suggest(findings, options)
	plan.Findings = slices.DeleteFunc(plan.Findings, func(other suggest.Finding) bool { return other.ID != f.ID })
	plan.Fixes = slices.DeleteFunc(plan.Fixes, func(fix suggest.Fix) bool { return !slices.Contains(fix.Findings, f.ID) })
	for i := range plan.Fixes {
		plan.Fixes[i].Findings = []string{f.ID}
	}
	return plan
}
