// Package suggest turns denials or requests, and optional evidence about a cluster's RBAC, into ranked fixes.
//
// It is pure: the same arguments give the same [Plan], and it reads no file and no cluster.
// There are four stages, each a function of the one before:
//
//  1. Read (read*.go, advise*.go) turns a finding into advice, a gap, or a demand: a non-empty set of requests.
//  2. Diagnose (cause*.go) holds a demand against the evidence. The first cause that matches wins, and changes nothing.
//  3. Propose (proposal.go, grant*.go) lists the fixes for that diagnosis, and rate.go rates them all.
//  4. Merge (merge.go) joins like proposals into one [Fix]. Only then are sentences made, and nothing reads them back.
package suggest

import (
	"maps"
	"slices"

	"github.com/rbactriage/rbactriage/internal/clients"
	"github.com/rbactriage/rbactriage/internal/rbac"
	"github.com/rbactriage/rbactriage/parser"
)

// Suggest plans the fixes for findings. Every finding that is not skipped gets at least one recommended fix.
func Suggest(findings []parser.Finding, options Options) Plan {
	p := newPlanner(findings, options)
	for _, f := range findings {
		if p.concerns(&f.Denial) {
			p.add(p.read(f))
		}
	}
	plan := p.plan()
	// A finding that Subject leaves out explains a symptom as well as any.
	plan.Hints = Hints(options.Symptoms, findings)
	return plan
}

// ForRequests plans the fixes that allow requests, as [Suggest] would if each had been denied.
// The requests are taken as they are, so nothing in them counts as masked or cut off.
// One with no User is for [Facts.Subject].
func ForRequests(requests []Request, options Options) Plan {
	groups := groupRequests(requests)
	findings := make([]parser.Finding, len(groups))
	for i, group := range groups {
		findings[i] = group.finding
	}
	p := newPlanner(findings, options)
	for _, group := range groups {
		if p.concerns(&group.finding.Denial) {
			p.add(p.readRequests(group))
		}
	}
	return p.plan()
}

// planner holds what all the findings share.
type planner struct {
	Options
	knowledge
	// users are those that the input names, and accountsBySource the service accounts that each source's messages name.
	users            map[string]bool
	accountsBySource map[string][]string
	toolsByAccount   map[string]*clients.Tool
	// behindTeleport is a user whose denials Teleport signed.
	behindTeleport string

	problems  []problem
	bySubject map[string]*subject
}

// subject is one user's problems, and the answers that they all share.
type subject struct {
	problems []problem

	watched     cached[[]string]
	owner       cached[*clients.Tool]
	replacement cached[string]
	namesakes   cached[[]holding]
}

func newPlanner(findings []parser.Finding, options Options) *planner {
	options.Evidence.Groups = GroupsIn(findings, options.Evidence.Groups)
	p := &planner{
		Options: options, knowledge: newKnowledge(&options),
		users: map[string]bool{}, accountsBySource: map[string][]string{}, bySubject: map[string]*subject{},
		toolsByAccount: map[string]*clients.Tool{}, behindTeleport: userBehindTeleport(findings, options.Symptoms),
	}
	for i := range findings {
		f := &findings[i]
		p.users[f.User] = true
		// Two are enough to know that there is not just one.
		accounts := p.accountsBySource[f.Source]
		if len(accounts) < 2 && rbac.Identify(f.User).IsAccount() {
			p.accountsBySource[f.Source] = appendNew(accounts, f.User)
		}
	}
	return p
}

// GroupsIn adds to known the groups that the findings' audit entries give their users. A user's latest finding stands, as a person may leave a group.
func GroupsIn(findings []parser.Finding, known map[string][]string) map[string][]string {
	groups := map[string][]string{}
	for i := range findings {
		if f := &findings[i]; len(f.Groups) > 0 {
			groups[f.User] = f.Groups
		}
	}
	maps.Copy(groups, known)
	return groups
}

func (p *planner) concerns(d *parser.Denial) bool { return p.keeps(d, p.users[p.Subject]) }

func (p *planner) add(next problem) {
	if p.bySubject[next.User] == nil {
		p.bySubject[next.User] = &subject{}
	}
	siblings := p.bySubject[next.User]
	siblings.problems = append(siblings.problems, next)
	p.problems = append(p.problems, next)
}

func (p *planner) subjectOf(id rbac.Identity) *subject { return p.bySubject[id.User] }

// demands lists the subject's problems that are whole requests.
func (s *subject) demands() []*demand {
	var all []*demand
	for _, sibling := range s.problems {
		if sibling.demand != nil {
			all = append(all, sibling.demand)
		}
	}
	return all
}

// plan takes the problems through stages 2 to 4.
func (p *planner) plan() Plan {
	findings := make([]Finding, 0, len(p.problems))
	for _, next := range p.problems {
		proposals := next.withClientAdvice(p.diagnose(next).propose(p))
		findings = append(findings, next.finding(p.offers(next.refusal, proposals)))
	}
	return p.planOf(findings)
}

func (p *planner) planOf(findings []Finding) Plan {
	fixes := merge(findings)
	p.markExtensible(fixes)
	plan := Plan{Findings: findings, Fixes: fixes, name: p.Name}
	p.warnOfName(plan)
	return plan
}

// offers rates a finding's proposals, and recommends the chosen one, or else the first.
func (p *planner) offers(r *refusal, proposals []proposal) []offer {
	chosen := p.choose(r.choice, proposals)
	offers := make([]offer, len(proposals))
	for rank, c := range proposals {
		if rank == chosen {
			c = c.inPlaceOf(&proposals[0])
		}
		offers[rank] = offer{
			proposal: c, rating: rate(r, &c), rank: rank,
			recommended: rank == chosen && !r.choice.Skip, consented: p.AllowCritical || r.choice.AllowCritical,
		}
	}
	return offers
}

// choose takes the finding's own variant, or else the first preferred one that it has.
func (p *planner) choose(choice Choice, proposals []proposal) int {
	for _, variant := range slices.Concat([]Variant{choice.Variant}, p.Prefer) {
		if at := slices.IndexFunc(proposals, func(c proposal) bool { return c.variant == variant }); at >= 0 {
			return at
		}
	}
	return 0
}

// cached is a value that is worked out on first use.
type cached[T any] struct {
	value T
	known bool
}

func (c *cached[T]) get(compute func() T) T {
	if !c.known {
		c.value, c.known = compute(), true
	}
	return c.value
}
