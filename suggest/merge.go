package suggest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rbactriage/rbactriage/internal/rbac"
)

// mergeKey is what offers must have in common to share one fix, and so one role.
type mergeKey struct {
	// user was refused, and receiver gets the grants.
	user, receiver string
	gist           gist
	readyRole      place
	needs          list
	variant        Variant
	cause          Cause
	remedy         Remedy

	recommended, critical, withheld bool
}

// draft is a fix that more offers may join.
type draft struct {
	Fix
	key mergeKey
	// offered become Grants at the end, when their number is known. They may repeat.
	offered []*Grant
	said    map[string]bool
}

type merger struct {
	drafts []*draft
	byKey  map[mergeKey]*draft
	// subjects gives each subject's place in the output.
	subjects map[string]int
}

// merge joins the findings' offers into fixes, grouped by subject, the recommended ones first.
func merge(findings []Finding) []Fix {
	m := merger{byKey: map[mergeKey]*draft{}, subjects: map[string]int{}}
	for i := range findings {
		f := &findings[i]
		if _, seen := m.subjects[f.User]; !seen {
			m.subjects[f.User] = len(m.subjects)
		}
		for j := range f.offers {
			m.add(f, &f.offers[j])
		}
	}
	slices.SortStableFunc(m.drafts, func(a, b *draft) int {
		return cmp.Or(cmp.Compare(m.subjects[a.key.user], m.subjects[b.key.user]), cmp.Compare(a.place(), b.place()))
	})
	m.byKey = nil // Each draft can then be freed as its objects are made.
	fixes := make([]Fix, len(m.drafts))
	for i, d := range m.drafts {
		fixes[i] = d.finish()
		m.drafts[i] = nil
	}
	return fixes
}

func (m *merger) add(f *Finding, o *offer) {
	if len(o.permissions) == 0 {
		d := m.join(f, o, false)
		d.Risk = higher(d.Risk, o.highest())
		return
	}
	// Critical grants get objects of their own, so that withholding them holds back nothing else.
	var ordinary, critical *draft
	for i := range o.permissions {
		permission := &o.permissions[i]
		part := &ordinary
		if permission.risk == RiskCritical {
			part = &critical
		}
		if *part == nil {
			*part = m.join(f, o, permission.risk == RiskCritical)
		}
		(*part).grant(permission)
	}
}

// join adds all but an offer's permissions to the draft that it belongs to.
func (m *merger) join(f *Finding, o *offer, critical bool) *draft {
	key := mergeKey{
		user: f.User, receiver: cmp.Or(o.receiver, f.User), gist: o.gist, readyRole: o.readyRole, needs: listOf(flagsFor(o.needs)), variant: o.variant, cause: o.cause, remedy: o.remedy,
		recommended: o.recommended, critical: critical, withheld: critical && !o.consented,
	}
	d := m.byKey[key]
	if d == nil {
		d = newDraft(key, o)
		m.byKey[key] = d
		m.drafts = append(m.drafts, d)
	}
	d.Findings = append(d.Findings, f.ID)
	for _, s := range o.steps {
		if text := s.text.String(); d.isNew(text) {
			d.Steps = append(d.Steps, text)
			d.Guidance = append(d.Guidance, Step{Text: text, Supplies: s.supplies})
		}
	}
	d.word(&d.Warnings, o.cautions)
	d.word(&d.Warnings, o.warnings)
	for _, text := range f.Assumptions {
		d.say(&d.Assumptions, text)
	}
	d.word(&d.Assumptions, o.assumptions)
	return d
}

func newDraft(key mergeKey, first *offer) *draft {
	fix := Fix{
		Cause: key.cause, Remedy: key.remedy, Recommended: key.recommended, Risk: RiskLow, Subject: key.user, Variant: key.variant,
		Rank: first.rank, Steps: []string{}, Needs: key.needs.items(), Objects: []Object{}, Fields: first.fields,
		Settings: first.settings, LeadsWithAdvice: key.gist.leadsWithAdvice(), origin: first.origin,
	}
	if first.hasGrants {
		fix.Subject = key.receiver
	}
	fix.Headline, fix.Summary = key.gist.worded()
	return &draft{Fix: fix, key: key, said: map[string]bool{}}
}

func (d *draft) place() int {
	if d.Recommended {
		return 0
	}
	return 1
}

// isNew notes a sentence, so that a fix says nothing twice.
func (d *draft) isNew(text string) bool {
	if text == "" || d.said[text] {
		return false
	}
	d.said[text] = true
	return true
}

func (d *draft) say(into *[]string, text string) {
	if d.isNew(text) {
		*into = append(*into, text)
	}
}

func (d *draft) word(into *[]string, sentences []fmt.Stringer) {
	for _, s := range sentences {
		d.say(into, s.String())
	}
}

func (d *draft) grant(permission *ratedPermission) {
	d.Risk = higher(d.Risk, permission.risk)
	d.say(&d.Warnings, permission.exposes)
	d.offered = append(d.offered, &permission.Grant)
}

// distinct gives each request once, in the order first seen.
func distinct(offered []*Grant) []Grant {
	var kept []*Grant
	places := map[Request]int{}
	for _, g := range offered {
		at, seen := places[g.Request]
		if !seen {
			places[g.Request] = len(kept)
			kept = append(kept, g)
		} else if g.Inferred == "" {
			kept[at] = g // What one finding infers, another was denied.
		}
	}
	grants := slices.Grow([]Grant(nil), len(kept))
	for _, g := range kept {
		grants = append(grants, *g)
	}
	return grants
}

func (d *draft) finish() Fix {
	d.Grants = distinct(d.offered)
	switch {
	case len(d.Grants) == 0:
	case d.key.withheld:
		d.Withheld = d.objects()
		d.Needs = append(d.Needs, string(NeedAllowCritical))
	default:
		d.Objects = d.objects()
	}
	return d.Fix
}

func (d *draft) objects() []Object {
	id := rbac.Identify(d.Subject)
	if ready := d.key.readyRole; ready.name != "" {
		return []Object{readyBinding(id, ready, reasonFor(id, d.Grants, d.origin), "")}
	}
	return rolesFor(id, d.Grants, d.origin)
}
