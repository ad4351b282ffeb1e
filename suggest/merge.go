package suggest

import (
	"cmp"
	"slices"
)

// fixSet merges the proposals that say the same thing about one subject, so that they share one role.
type fixSet struct {
	drafts []*draft
	index  map[draftKey]*draft
	// subjects gives each subject's place in the output.
	subjects map[string]int
}

type draftKey struct {
	user, summary, readyRole, needs string
	variant                         Variant
	cause                           Cause
	remedy                          Remedy
	recommended, critical, withheld bool
	// alone keeps apart findings whose advice is about one object.
	alone string
}

type draft struct {
	Fix
	draftKey
	id      identity
	ready   *readyRole
	granted map[Request]int
	said    map[string]bool
}

func (s *fixSet) add(x *problem, c proposal, rank int, recommended bool) {
	if len(c.grants) == 0 {
		s.draftFor(x, &c, rank, recommended, false)
		return
	}
	floor, warnings := cautions(x)
	c.warnings = slices.Concat(warnings, c.warnings)
	var drafts [2]*draft
	for _, g := range c.grants {
		risk, exposes := riskOf(g.Request)
		if floor.Above(risk) {
			risk = floor
		}
		if recommended && risk.Above(x.risk) {
			x.risk = risk
		}
		// Critical grants get objects of their own, so that withholding them holds back nothing else.
		part := 0
		if risk == RiskCritical {
			part = 1
		}
		if drafts[part] == nil {
			drafts[part] = s.draftFor(x, &c, rank, recommended, part == 1)
		}
		drafts[part].addGrant(g, risk, exposes)
	}
}

func (s *fixSet) draftFor(x *problem, c *proposal, rank int, recommended, critical bool) *draft {
	key := draftKey{
		user: x.User, summary: c.summary, needs: listed(c.needs, " "), variant: c.variant, cause: c.cause, remedy: c.remedy,
		recommended: recommended, critical: critical, withheld: critical && !x.choice.AllowCritical,
	}
	if c.readyRole != nil {
		key.readyRole = c.readyRole.Name
	}
	if c.cause == CauseNotRBAC {
		key.alone = x.ID
	}
	d := s.index[key]
	if d == nil {
		if s.index == nil {
			s.index, s.subjects = map[draftKey]*draft{}, map[string]int{}
		}
		if _, seen := s.subjects[x.User]; !seen {
			s.subjects[x.User] = len(s.subjects)
		}
		d = &draft{draftKey: key, id: x.id, ready: c.readyRole, granted: map[Request]int{}, said: map[string]bool{}, Fix: Fix{
			Cause: c.cause, Remedy: c.remedy, Recommended: recommended, Risk: RiskLow, Summary: c.summary, Subject: x.User,
			Variant: c.variant, Rank: rank, Steps: []string{}, Needs: append([]string{}, c.needs...), Objects: []Object{}, Fields: c.fields,
		}}
		s.index[key], s.drafts = d, append(s.drafts, d)
	}
	d.Findings = append(d.Findings, x.ID)
	d.say(&d.Steps, c.steps...)
	d.say(&d.Warnings, c.warnings...)
	d.say(&d.Assumptions, slices.Concat(x.Assumptions, c.assumptions)...)
	return d
}

func (d *draft) say(list *[]string, sentences ...string) {
	for _, sentence := range sentences {
		if sentence != "" && !d.said[sentence] {
			d.said[sentence] = true
			*list = append(*list, sentence)
		}
	}
}

func (d *draft) addGrant(g Grant, risk Risk, exposes string) {
	if risk.Above(d.Risk) {
		d.Risk = risk
	}
	d.say(&d.Warnings, exposes)
	if at, seen := d.granted[g.Request]; !seen {
		d.granted[g.Request] = len(d.Grants)
		d.Grants = append(d.Grants, g)
	} else if g.Inferred == "" {
		d.Grants[at] = g
	}
}

func (s *fixSet) finish(p *planner) []Fix {
	later := func(d *draft) int {
		if d.Recommended {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(s.drafts, func(a, b *draft) int {
		return cmp.Or(cmp.Compare(s.subjects[a.user], s.subjects[b.user]), cmp.Compare(later(a), later(b)))
	})
	fixes := make([]Fix, len(s.drafts))
	for i, d := range s.drafts {
		switch {
		case len(d.Grants) == 0:
		case d.withheld && !p.AllowCritical:
			d.Withheld, d.Needs = d.objects(p), append(d.Needs, needAllowCritical)
		default:
			d.Objects = d.objects(p)
		}
		fixes[i] = d.Fix
	}
	return fixes
}

func (d *draft) objects(p *planner) []Object {
	if d.ready != nil {
		return []Object{bindingTo(d.id, d.ready.Namespace, d.ready.kind(), d.ready.Name)}
	}
	objects := rolesFor(d.id, d.Grants)
	for i := range objects {
		if role := &objects[i]; role.RoleRef == nil {
			role.Extends = p.ownRole(d.id, role.Metadata.Namespace)
		}
	}
	return objects
}
