package suggest

import (
	"slices"
	"time"

	"github.com/rbactriage/rbactriage/internal/builtin"
	"github.com/rbactriage/rbactriage/internal/rbac"
	"github.com/rbactriage/rbactriage/parser"
)

// Usage is what an audit log shows of one user.
type Usage struct {
	User string
	// Groups are those that its entries list.
	Groups []string
	Window Window
	// Allowed and Refused are its distinct requests, in the order first seen.
	Allowed, Refused []Use
	// Written are the roles and bindings whose bodies the log has, in order.
	Written Evidence
	// Allowing are the bindings that the authorizer gave as its reasons.
	Allowing []Binding
}

// Window is the time that a log covers. It is zero if the log has no times.
type Window struct {
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
}

// Use is a request, and what its entries say beside it.
type Use struct {
	Call
	Count int
	// Source and Line are those of its first entry.
	Source string
	Line   int
	// Created says that a patch or an update made the object.
	Created bool
	// Succeeded is false if every answer was an error, such as a conflict with an object that is another's.
	Succeeded bool
	// HasBody says that the log shows the object, and so the rest.
	HasBody bool
	Signers []string
	// BlockedOwners are the kinds of owner whose deletion the object blocks.
	BlockedOwners []parser.Object
}

// request is what the authorizer was asked. A POST is authorized before its name is read.
func (u *Use) request(user string) Request {
	if u.Verb == "create" && u.Subresource == "" {
		return u.named("").by(user)
	}
	return u.by(user)
}

// ForUsage plans the whole role for what a user was allowed to do, whatever it holds now. Its requests are read as
// [ForRequests] reads them, and pinned and added to as a recorded job's are. [Plan.Shrink] has the rest of the answer.
func ForUsage(usage Usage, options Options) Plan {
	options.Evidence.Groups = map[string][]string{usage.User: usage.Groups}
	p := newJobPlanner(jobOf(usage), options)
	p.isUsage = true
	unseen := unseenChecks{planner: p.planner, usage: &usage}
	for i := range usage.Allowed {
		use := &usage.Allowed[i]
		request := use.request(usage.User)
		if isForEveryone(request) {
			continue
		}
		denial := denialOf(request)
		denial.Source, denial.Line = use.Source, use.Line
		refusal := Refusal{Denial: denial, count: use.Count}
		if !options.Exact {
			refusal.implied, refusal.Bind = unseen.behind(use)
		}
		p.job.Refusals = append(p.job.Refusals, refusal)
	}
	plan := p.plan()
	plan.Shrink = p.shrinkOf(&usage, plan)
	plan.Shrink.Unknown = unseen.unknowns()
	return plan
}

// jobOf takes what Helm wrote to be part of the release that it stored, as an audit entry has no annotations.
func jobOf(usage Usage) Job {
	job := Job{User: usage.User, FromScratch: true}
	release := ""
	for i := range usage.Allowed {
		if name, _ := helmRevisionOf(usage.Allowed[i].Request); name != "" {
			release = name
		}
	}
	for _, use := range usage.Allowed {
		if use.Tool == ToolHelm && use.Name != "" && among(use.Verb, "create", "patch") {
			use.Release = release
		}
		job.Calls = append(job.Calls, use.Call)
	}
	return job
}

// rolesForEveryone are those that Kubernetes binds to every user, or to every service account.
var rolesForEveryone = []string{"system:discovery", "system:basic-user", "system:public-info-viewer", issuerDiscovery}

const issuerDiscovery = "system:service-account-issuer-discovery"

func isForEveryone(r Request) bool {
	return slices.ContainsFunc(builtin.Roles(), func(role builtin.Role) bool {
		reaches := role.Name != issuerDiscovery || rbac.Identify(r.User).IsAccount()
		return slices.Contains(rolesForEveryone, role.Name) && reaches && rbac.Allows(role.Rules, rbac.Request(r))
	})
}
