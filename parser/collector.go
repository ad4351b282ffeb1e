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
		if c.index == nil {
			c.index = map[string]int{}
		}
		sum := sha256.Sum256(c.key)
		at = len(c.findings)
		c.index[string(c.key)] = at
		c.findings = append(c.findings, Finding{ID: hex.EncodeToString(sum[:6]), Denial: d.detached()})
	}
	f := &c.findings[at]
	f.Count++
	f.learnFrom(&d)
	if d.Name != "" && d.NameVaries() && !slices.Contains(f.Names, d.Name) {
		if f.MoreNames = len(f.Names) == maxNames; !f.MoreNames {
			f.Names = append(f.Names, strings.Clone(d.Name))
		}
	}
	return f.ID, !seen
}

// learnFrom takes the context that a later record has and the first one lacked.
func (f *Finding) learnFrom(d *Denial) {
	if f.Caller == "" {
		f.Caller = d.Caller
	}
	if f.Lock == "" && d.Lock != "" {
		f.Lock = strings.Clone(d.Lock)
	}
	if f.Reason == "" && d.Reason != "" {
		f.Reason, f.Detail = strings.Clone(d.Reason), d.Detail.detached()
	}
	if d.Kind != KindRBAC && f.About == (Object{}) {
		f.About = d.About
		f.About.detach()
	}
	if f.Owner.Name != d.Owner.Name {
		f.Owner.Name = "" // The finding covers several owners of one kind.
	}
	// One report by the identity itself, or from outside any pod, vouches for the finding.
	if f.Reporter != d.Reporter && (d.Reporter == d.User || d.Reporter == "") {
		f.Reporter = strings.Clone(d.Reporter)
	}
}

// Findings returns the findings in the order first seen. A fragment is left out if a whole message shows the same denial.
func (c *Collector) Findings() []Finding {
	type request struct {
		kind           Kind
		verb, resource string
	}
	whole := map[request][]*Finding{}
	for i := range c.findings {
		if f := &c.findings[i]; len(f.Missing) == 0 {
			for _, key := range []request{{f.Kind, f.Verb, f.Resource}, {f.Kind, "", f.Resource}} {
				whole[key] = append(whole[key], f)
			}
		}
	}
	findings := make([]Finding, 0, len(c.findings))
	for _, f := range c.findings {
		if len(f.Missing) == 0 || !slices.ContainsFunc(whole[request{f.Kind, f.Verb, f.Resource}], f.fragmentOf) {
			f.Names = slices.Clone(f.Names)
			findings = append(findings, f)
		}
	}
	return findings
}

func (f *Finding) fragmentOf(whole *Finding) bool {
	return (f.Lacks(PartUser) || f.User == whole.User) &&
		(f.Lacks(PartScope) || f.Namespace == whole.Namespace) &&
		(f.Lacks(PartRequest) || f.Group == whole.Group && f.Subresource == whole.Subresource && f.Path == whole.Path) &&
		(f.Name == "" || f.Name == whole.Name || slices.Contains(whole.Names, f.Name))
}

// Err reports denials that were dropped because the collector was full.
func (c *Collector) Err() error {
	if c.dropped == 0 {
		return nil
	}
	return fmt.Errorf("the limit of %d distinct findings was reached: %d further denials were left out", maxFindings, c.dropped)
}

// appendKey writes what makes this denial distinct from others.
func (d *Denial) appendKey(key []byte) []byte {
	name := d.Name
	if name != "" && d.NameVaries() {
		if name = "\x01"; d.Kind != KindRBAC && d.Kind != KindSigner && d.Kind != KindOwnerFinalizers {
			name += d.nameStem()
		}
	}
	key = appendFields(key, string(d.Kind), d.User, d.Verb, d.Group, d.Resource, d.Subresource, name, d.Namespace, d.Path)
	for _, part := range d.Missing {
		key = appendFields(key, string(part))
	}
	if d.User == "" {
		key = appendFields(key, d.Reporter) // The reporter is then the only clue to who was denied.
	}
	if d.Kind == KindRBAC {
		return key
	}
	key = appendFields(key, d.Webhook, d.Policy, d.Signer, d.Account, d.Owner.Group, d.Owner.Kind, d.Owner.Resource, d.Owner.UID)
	for _, r := range d.Rules {
		key = fmt.Appendf(key, "%q", r)
	}
	if d.Kind != KindOwnerFinalizers && d.Kind != KindOwnerDelete {
		// Reasons quote usage figures and generated names, which change between retries.
		for word := range strings.FieldsSeq(d.Reason) {
			if !strings.ContainsAny(word, "0123456789") && (d.Name == "" || !strings.Contains(word, d.Name)) {
				key = appendFields(key, word)
			}
		}
	}
	return key
}

func appendFields(key []byte, fields ...string) []byte {
	for _, field := range fields {
		key = append(append(key, field...), 0)
	}
	return key
}
