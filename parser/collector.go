package parser

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

const (
	maxFindings = 50_000
	maxNames    = 32
)

// Finding is one distinct denial. Its Denial is the first that showed it.
type Finding struct {
	// ID depends only on what was denied, so it is the same in every run.
	ID string `json:"id"`
	Denial
	// Count is the number of log records that showed it.
	Count int `json:"count"`
	// Names are the first 32 names seen, where the name varies between retries.
	Names []string `json:"names,omitempty"`
	// MoreNames says that Names is not complete.
	MoreNames bool `json:"moreNames,omitempty"`
}

// Collector folds denials into findings. The zero value is ready to use. It is not safe for concurrent use.
type Collector struct {
	findings []Finding
	index    map[string]int
	key      []byte
	dropped  int
	revision int
	// hasPartial says that some finding is a fragment or a bare 403, which another may hide.
	hasPartial bool
	// shared is how many of the findings a snapshot may be reading.
	shared int
	mark   mark
}

// Add records a denial and returns its finding's ID, and whether the finding is new.
// The ID is empty if the collector is full.
func (c *Collector) Add(d Denial) (id string, isNew bool) {
	c.key = d.appendKey(c.key[:0])
	at, seen := c.index[string(c.key)]
	if !seen {
		if len(c.findings) == maxFindings {
			c.dropped++
			return "", false
		}
		at = c.newFinding(c.key, &d)
	}
	if at < c.shared {
		c.moveTo(cap(c.findings))
	}
	f := &c.findings[at]
	f.Count++
	learned := f.learnFrom(&d)
	named := d.Name != "" && d.NameVaries() && f.addName(d.Name)
	if !seen || learned || named {
		c.revision++
		c.mark.note(at)
	}
	return f.ID, !seen
}

// Revision rises whenever the findings change in anything but their counts.
func (c *Collector) Revision() int { return c.revision }

// FindingID returns the ID of the finding that a denial belongs to.
func FindingID(d *Denial) string { return idOf(d.appendKey(nil)) }

func idOf(key []byte) string {
	const idBytes = 6
	sum := sha256.Sum256(key)
	return hex.EncodeToString(sum[:idBytes])
}

// newFinding returns the finding's index.
func (c *Collector) newFinding(key []byte, d *Denial) int {
	if c.index == nil {
		c.index = map[string]int{}
	}
	at := len(c.findings)
	c.index[string(key)] = at
	if at == cap(c.findings) {
		c.moveTo(min(2*at+1, maxFindings)) // append would overshoot the limit by up to 10 MB.
	}
	c.hasPartial = c.hasPartial || d.IsPartial()
	c.findings = append(c.findings, Finding{ID: idOf(key), Denial: d.detached()})
	return at
}

// moveTo gives the findings new memory, and leaves the old to any snapshot.
func (c *Collector) moveTo(capacity int) {
	c.findings = append(make([]Finding, 0, capacity), c.findings...)
	c.shared = 0
}

// addName reports whether the finding changed.
func (f *Finding) addName(name string) bool {
	switch {
	case f.MoreNames || slices.Contains(f.Names, name):
		return false
	case len(f.Names) == maxNames:
		f.MoreNames = true
	default:
		f.Names = append(f.Names, strings.Clone(name))
	}
	return true
}

// learnFrom takes the context that a later record has and the first one lacked. It reports whether there was any.
func (f *Finding) learnFrom(d *Denial) (learned bool) {
	if f.Caller == "" && d.Caller != "" {
		f.Caller, learned = d.Caller, true
	}
	if f.UserAgent == "" && d.UserAgent != "" {
		f.UserAgent, learned = strings.Clone(d.UserAgent), true
	}
	if len(f.Groups) == 0 && len(d.Groups) > 0 {
		f.Groups, learned = detachedStrings(d.Groups), true
	}
	for _, phrase := range d.Wordings {
		if !slices.Contains(f.Wordings, phrase) {
			f.Wordings, learned = append(slices.Clip(f.Wordings), phrase), true
		}
	}
	if f.Lock == "" && d.Lock != "" {
		f.Lock, learned = strings.Clone(d.Lock), true
	}
	if f.Reason == "" && d.Reason != "" {
		f.Reason, f.Detail, learned = strings.Clone(d.Reason), d.Detail.detached(), true
	}
	if d.Kind != KindRBAC && f.About == (Object{}) && d.About != (Object{}) {
		f.About, learned = d.About, true
		f.About.detach()
	}
	if f.Owner.Name != "" && f.Owner.Name != d.Owner.Name {
		f.Owner.Name, learned = "", true // The finding covers several owners of one kind.
	}
	// One report by the identity itself, or from outside any pod, vouches for the finding.
	if f.Reporter != d.Reporter && (d.Reporter == d.User || d.Reporter == "") {
		f.Reporter, learned = strings.Clone(d.Reporter), true
	}
	return learned
}

// Findings returns the findings in the order first seen. A fragment or a bare 403 is left out if a whole message shows the same denial.
func (c *Collector) Findings() []Finding { return c.copyExcept(c.hidden()) }

// Snapshot is [Collector.Findings] for a caller that changes nothing in them, which mostly saves the copy.
// Later denials leave it as it is.
func (c *Collector) Snapshot() []Finding {
	hidden := c.hidden()
	if len(hidden) > 0 {
		return c.copyExcept(hidden)
	}
	c.shared = len(c.findings)
	return slices.Clip(c.findings)
}

func (c *Collector) copyExcept(hidden map[int]bool) []Finding {
	findings := make([]Finding, 0, len(c.findings)-len(hidden))
	for at := range c.findings {
		if !hidden[at] {
			findings = append(findings, c.copyOf(at))
		}
	}
	return findings
}

func (c *Collector) copyOf(at int) Finding {
	f := c.findings[at]
	f.Names = slices.Clone(f.Names)
	return f
}

// IsPartial reports whether the denial is a fragment or a bare 403, whose finding a whole message may replace.
func (d *Denial) IsPartial() bool { return len(d.Missing) > 0 || d.Basis == BasisURL }

// hidden gives the places of the fragments and bare 403s that a whole message shows.
func (c *Collector) hidden() map[int]bool {
	if !c.hasPartial {
		return nil
	}
	whole := c.wholeFindings()
	explanations := explanationsIn(c.findings)
	hidden := map[int]bool{}
	for at := range c.findings {
		f := &c.findings[at]
		isFragment := len(f.Missing) > 0
		if isFragment && slices.ContainsFunc(whole[requestKey{f.Kind, f.Verb, f.Resource}], f.fragmentOf) {
			hidden[at] = true
		}
		if f.Basis == BasisURL && explanations.explain(f) {
			hidden[at] = true
		}
	}
	return hidden
}

// requestKey is what a fragment must share with a whole message.
type requestKey struct {
	kind           Kind
	verb, resource string
}

// wholeFindings lists each finding that lacks nothing twice: once without its verb, which a fragment may have lost.
func (c *Collector) wholeFindings() map[requestKey][]*Finding {
	whole := map[requestKey][]*Finding{}
	for i := range c.findings {
		f := &c.findings[i]
		if len(f.Missing) > 0 {
			continue
		}
		for _, key := range []requestKey{{f.Kind, f.Verb, f.Resource}, {f.Kind, "", f.Resource}} {
			whole[key] = append(whole[key], f)
		}
	}
	return whole
}

func (f *Finding) fragmentOf(whole *Finding) bool {
	if !f.Lacks(PartUser) && f.User != whole.User {
		return false
	}
	if !f.Lacks(PartScope) && f.Namespace != whole.Namespace {
		return false
	}
	sameRequest := f.Group == whole.Group && f.Subresource == whole.Subresource && f.Path == whole.Path
	if !f.Lacks(PartRequest) && !sameRequest {
		return false
	}
	return f.Name == "" || f.Name == whole.Name || slices.Contains(whole.Names, f.Name)
}

// Err reports denials that were dropped because the collector was full.
func (c *Collector) Err() error {
	if c.dropped == 0 {
		return nil
	}
	return fmt.Errorf("the limit of %d distinct findings was reached: %d further denials were left out", maxFindings, c.dropped)
}
