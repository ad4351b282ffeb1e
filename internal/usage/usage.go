// Package usage gathers what users did from audit entries, in bounded memory.
package usage

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"

	"github.com/rbactriage/rbactriage/parser"
	"github.com/rbactriage/rbactriage/suggest"
)

// maxRequests bounds the distinct requests of all users together.
const maxRequests = 20_000

// Collector folds entries into each user's usage. It is safe for concurrent use.
type Collector struct {
	filter parser.AuditFilter

	mu       sync.Mutex
	window   suggest.Window
	accounts map[string]*account
	// started holds the long requests, such as watches, that were counted at their first stage.
	started       map[string]bool
	kept, leftOut int
}

// For collects what these users did, or what everyone did if there are none. Names are then not kept.
func For(users ...string) *Collector {
	return &Collector{filter: parser.AuditFilter{All: len(users) == 0, Users: users}, accounts: map[string]*account{}, started: map[string]bool{}}
}

// Filter says which entries it needs.
func (c *Collector) Filter() parser.AuditFilter { return c.filter }

// Add takes one stage of a request. Anyone's entry widens the window.
func (c *Collector) Add(e *parser.AuditEntry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.widenWindow(e)
	outcome := outcomeOf(e)
	if outcome == undecided || !c.wants(e.User) && !c.wants(e.Impersonator) || c.wasCounted(e) {
		return
	}
	if c.wants(e.User) {
		a := c.accountOf(e.User)
		a.learnFrom(e, outcome)
		c.count(a, useOf(e), outcome)
	}
	if c.wants(e.Impersonator) {
		for _, use := range impersonationsIn(e) {
			c.count(c.accountOf(e.Impersonator), use, allowed)
		}
	}
}

func (c *Collector) wants(user string) bool {
	return user != "" && (c.filter.All || slices.Contains(c.filter.Users, user))
}

func (c *Collector) widenWindow(e *parser.AuditEntry) {
	if e.Time.IsZero() {
		return
	}
	if c.window.From.IsZero() || e.Time.Before(c.window.From) {
		c.window.From = e.Time
	}
	if e.Time.After(c.window.To) {
		c.window.To = e.Time
	}
}

type outcome int

const (
	undecided outcome = iota
	allowed
	refused
)

// outcomeOf counts a 404 or a conflict as allowed, since the client would have got a 403 in its place.
func outcomeOf(e *parser.AuditEntry) outcome {
	switch {
	case e.Code == http.StatusForbidden || e.Decision == "forbid":
		return refused
	case e.Decision == "allow":
		return allowed
	case e.Code == 0 || e.Code == http.StatusUnauthorized || e.Code == http.StatusTooManyRequests || e.Code >= http.StatusInternalServerError:
		return undecided
	}
	return allowed
}

func (c *Collector) wasCounted(e *parser.AuditEntry) bool {
	// A watch that outlives the log never gives its last stage, so these must not pile up.
	const mostStarted = 100_000
	if e.Stage == "ResponseStarted" && len(c.started) < mostStarted {
		c.started[e.ID] = true
		return false
	}
	was := c.started[e.ID]
	delete(c.started, e.ID)
	return was
}

func (c *Collector) accountOf(user string) *account {
	if c.accounts[user] == nil {
		c.accounts[user] = newAccount(user)
	}
	return c.accounts[user]
}

func (c *Collector) count(a *account, use suggest.Use, outcome outcome) {
	if c.filter.All {
		use.Name = ""
	}
	uses := &a.allowed
	if outcome == refused {
		uses = &a.refused
	}
	switch {
	case uses.fold(&use):
	case c.kept == maxRequests:
		c.leftOut++
	default:
		c.kept++
		uses.add(use)
	}
}

// Of returns what one user did.
func (c *Collector) Of(user string) suggest.Usage {
	c.mu.Lock()
	defer c.mu.Unlock()
	a := c.accounts[user]
	if a == nil {
		a = newAccount(user)
	}
	usage := a.Usage
	usage.Window, usage.Allowed, usage.Refused = c.window, slices.Clone(a.allowed.list), slices.Clone(a.refused.list)
	return usage
}

// All returns each user's usage, in order of name.
func (c *Collector) All() []suggest.Usage {
	c.mu.Lock()
	users := slices.Sorted(maps.Keys(c.accounts))
	c.mu.Unlock()
	all := make([]suggest.Usage, len(users))
	for i, user := range users {
		all[i] = c.Of(user)
	}
	return all
}

// Err reports requests that were left out, so that a role would lack them.
func (c *Collector) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.leftOut == 0 {
		return nil
	}
	return fmt.Errorf("the limit of %d distinct requests was reached, and %d entries were left out, so the result is incomplete", maxRequests, c.leftOut)
}
