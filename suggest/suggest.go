// Package suggest turns findings, and optional evidence about a cluster's RBAC, into ranked fixes.
//
// It is pure: the same arguments give the same [Plan], and it reads no file and no cluster.
// Each finding becomes a problem (the requests that must be allowed), the first
// cause that matches proposes its fixes, and like proposals merge into one [Fix].
package suggest

import (
	"slices"

	"github.com/rbactriage/rbactriage/parser"
)

// Suggest plans the fixes for findings. Every finding that is not skipped gets at least one recommended fix.
func Suggest(findings []parser.Finding, options Options) Plan {
	p := newPlanner(findings, options)
	plan := Plan{Findings: make([]Finding, 0, len(p.problems))}
	var fixes fixSet
	for _, x := range p.problems {
		proposals := p.propose(x)
		chosen := max(0, slices.IndexFunc(proposals, func(c proposal) bool { return c.variant == x.choice.Variant }))
		for rank, c := range proposals {
			fixes.add(x, c, rank, rank == chosen && !x.choice.Skip)
		}
		plan.Findings = append(plan.Findings, x.result())
	}
	plan.Fixes = fixes.finish(p)
	return plan
}

// planner holds what all the findings share.
type planner struct {
	Options
	knowledge
	problems  []*problem
	bySubject map[string][]*problem
	users     map[string]bool
	// accountsBySource lists the service accounts that each source's messages name.
	accountsBySource map[string][]string
	memo             map[string]*subjectMemo
}

// subjectMemo keeps the answers that all of one subject's findings share.
type subjectMemo struct {
	watched     *[]string
	operator    *operatorMatch
	replacement *string
	namesakes   *[]holding
}

func newPlanner(findings []parser.Finding, options Options) *planner {
	p := &planner{
		Options: options, knowledge: newKnowledge(&options),
		bySubject: map[string][]*problem{}, users: map[string]bool{}, accountsBySource: map[string][]string{}, memo: map[string]*subjectMemo{},
	}
	for i := range findings {
		f := &findings[i]
		p.users[f.User] = true
		// Two are enough to know that there is not just one.
		if accounts := p.accountsBySource[f.Source]; len(accounts) < 2 && identify(f.User).account != "" {
			p.accountsBySource[f.Source] = appendNew(accounts, f.User)
		}
	}
	wanted := userNamed(options.Subject, p.users)
	for _, f := range findings {
		if wanted != "" && f.User != wanted && identify(f.User).usable() {
			continue
		}
		x := p.newProblem(f)
		p.problems = append(p.problems, x)
		p.bySubject[x.User] = append(p.bySubject[x.User], x)
	}
	return p
}

// remembered computes a value once and keeps it in slot.
func remembered[T any](slot **T, compute func() T) T {
	if *slot == nil {
		value := compute()
		*slot = &value
	}
	return **slot
}

func (p *planner) about(id identity) *subjectMemo {
	if p.memo[id.user] == nil {
		p.memo[id.user] = &subjectMemo{}
	}
	return p.memo[id.user]
}
