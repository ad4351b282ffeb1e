package parser

import (
	"slices"
	"strings"
)

// detached copies the strings, which otherwise keep their whole log record in memory.
func (d Denial) detached() Denial {
	detach(&d.User, &d.Verb, &d.Group, &d.Resource, &d.Subresource, &d.Name, &d.Namespace, &d.Path, &d.Reason,
		&d.Lock, &d.Webhook, &d.Policy, &d.Binding, &d.Signer, &d.Account, &d.UserAgent, &d.Message)
	d.Groups = detachedStrings(d.Groups)
	d.Owner.detach()
	d.About.detach()
	d.Params.detach()
	d.Detail = d.Detail.detached()
	d.Assumed = detachedList(d.Assumed, func(a *Assumption) { detach(&a.Value) })
	return d
}

func (d *Detail) detached() *Detail {
	if d == nil {
		return nil
	}
	copied := *d
	copied.MissingRoles = detachedList(d.MissingRoles, (*Object).detach)
	copied.Usage = detachedList(d.Usage, func(u *QuotaUsage) { detach(&u.Resource, &u.Requested, &u.Used, &u.Limit) })
	copied.Undeclared = detachedList(d.Undeclared, func(u *Undeclared) { detach(&u.Resources, &u.Containers) })
	copied.Bounds = detachedList(d.Bounds, func(b *Bound) { detach(&b.Resource, &b.Per, &b.Field, &b.Limit, &b.Actual) })
	copied.Violations = detachedList(d.Violations, (*Violation).detach)
	copied.InvalidFields = detachedStrings(d.InvalidFields)
	return &copied
}

func (v *Violation) detach() {
	detach(&v.Check, &v.Words)
	v.Offences = detachedList(v.Offences, (*Offence).detach)
}

func (o *Offence) detach() {
	detach(&o.Setting)
	o.Containers = detachedStrings(o.Containers)
}

func (o *Object) detach() { detach(&o.Group, &o.Kind, &o.Resource, &o.Name, &o.Namespace, &o.UID) }

func detachedStrings(list []string) []string {
	return detachedList(list, func(s *string) { detach(s) })
}

// detachedList works on a copy, because denials from repeated lines share their slices.
func detachedList[T any](list []T, detachItem func(*T)) []T {
	copied := slices.Clip(slices.Clone(list))
	for i := range copied {
		detachItem(&copied[i])
	}
	return copied
}

func detach(fields ...*string) {
	for _, field := range fields {
		*field = strings.Clone(*field)
	}
}
