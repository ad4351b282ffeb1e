// Package triage holds one run: its findings, its evidence, the user's choices, and the one plan that follows from them.
// The plain outputs and the TUI both show that plan, and decide nothing themselves.
package triage

import (
	"sync/atomic"

	"github.com/rbactriage/rbactriage/internal/manifest"
	"github.com/rbactriage/rbactriage/suggest"
)

// Session joins a run's parts. It and they are safe for concurrent use.
type Session struct {
	// Input is the sink for the run's sources.
	Input   *Input
	Notices *Notices
	Choices *Choices
	Cluster *Cluster

	options suggest.Options
	changes *changes
	job     atomic.Pointer[suggest.Job]
}

// Status says how far the run has come.
type Status struct {
	Progress
	Notices []Notice
	// Failed says that some input could not be read.
	Failed bool
	// Context names the cluster in use, if any.
	Context string
	// Revision rises whenever the fixes may have changed.
	Revision int
}

// NewSession starts a session. The options' evidence is the manifests'.
func NewSession(options suggest.Options) *Session {
	s := &Session{options: options, changes: newChanges()}
	s.Notices = newNotices(s.changes)
	s.Input = newInput(s.changes, s.Notices)
	s.Choices = newChoices(s.changes)
	s.Cluster = newCluster(s.changes, s.Notices, s.Plan)
	return s
}

// Changed receives after any change. It is for one reader.
func (s *Session) Changed() <-chan struct{} { return s.changes.wake }

// Status returns the state of the run.
func (s *Session) Status() Status {
	status := Status{Revision: s.changes.revision(), Progress: s.Input.progress(), Context: s.Cluster.context()}
	status.Notices, status.Failed = s.Notices.all()
	return status
}

// UseJob makes a recorded job the input, in place of any text.
func (s *Session) UseJob(job suggest.Job) {
	s.job.Store(&job)
	s.changes.revise()
}

// Job returns the recorded job, or nil.
func (s *Session) Job() *suggest.Job { return s.job.Load() }

// Plan returns the plan for all that has been read. It contacts nothing.
func (s *Session) Plan() suggest.Plan {
	live, pasted := s.Cluster.evidence(), s.Input.pastedEvidence()
	options := s.options
	options.Choices = s.Choices.all()
	options.Evidence = suggest.Evidence{Complete: live.Complete, UnreadRoles: live.UnreadRoles, Reviews: live.Reviews}
	for _, more := range []*suggest.Evidence{&s.options.Evidence, &live, pasted} {
		manifest.Merge(&options.Evidence, more)
	}
	if job := s.Job(); job != nil {
		return suggest.ForJob(*job, options)
	}
	options.Symptoms = s.Input.seenSymptoms()
	return suggest.Suggest(s.Input.Findings(), options)
}
