package triage

import (
	"maps"
	"slices"
	"sync"

	"github.com/rbactriage/rbactriage/suggest"
)

// Choices are the user's decisions about single findings.
// Consent to a critical grant is for the grant that was shown, so whatever changes the fix withdraws it.
type Choices struct {
	changes *changes
	mu      sync.Mutex
	byID    map[string]suggest.Choice
}

func newChoices(c *changes) *Choices { return &Choices{changes: c, byID: map[string]suggest.Choice{}} }

// Of returns the decision about a finding.
func (c *Choices) Of(id string) suggest.Choice {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byID[id]
}

// ToggleSkip leaves a finding out, or takes it back.
func (c *Choices) ToggleSkip(id string) {
	c.change(id, func(choice *suggest.Choice) { choice.Skip = !choice.Skip })
}

// Switch moves a finding by some steps through its fixes. It reports false if there is only one.
func (c *Choices) Switch(item *Item, steps int) bool {
	variants := item.Variants()
	if len(variants) == 1 {
		return false
	}
	c.change(item.ID, func(choice *suggest.Choice) {
		current := max(0, slices.Index(variants, choice.Variant))
		choice.Variant = variants[(current+steps+len(variants))%len(variants)]
		choice.Skip, choice.AllowCritical = false, false
	})
	return true
}

// Supply sets a fact for some findings, and takes them back to their first fix. A value that cannot be right changes nothing.
func (c *Choices) Supply(set func(*suggest.Facts), ids ...string) error {
	var supplied suggest.Facts
	set(&supplied)
	if err := supplied.Validate(); err != nil {
		return err
	}
	for _, id := range ids {
		c.change(id, func(choice *suggest.Choice) {
			set(&choice.Facts)
			choice.Variant, choice.AllowCritical = "", false
		})
	}
	return nil
}

// Consent allows a finding's critical grant, or withholds it again.
func (c *Choices) Consent(id string, allowed bool) {
	c.change(id, func(choice *suggest.Choice) { choice.AllowCritical = allowed })
}

func (c *Choices) change(id string, edit func(*suggest.Choice)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	choice := c.byID[id]
	edit(&choice)
	c.byID[id] = choice
	c.changes.revise()
}

func (c *Choices) all() map[string]suggest.Choice {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.byID)
}
