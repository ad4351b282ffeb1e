package suggest

import (
	"fmt"
	"maps"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
)

func defaultServiceAccount(p *planner, x *problem) []proposal {
	if x.id.account != "default" {
		return nil
	}
	account := remembered(&p.about(x.id).replacement, func() string { return p.accountMeantFor(x.id) })
	if account == "" {
		return nil
	}
	step := "Set serviceAccountName: " + account + " in the pod's spec."
	if workloads := p.workloadsOf(x.id); len(workloads) > 0 {
		step += " These run as default: " + listed(workloads, ", ") + "."
	}
	proposals := change(CauseDefaultServiceAccount,
		fmt.Sprintf("The pod runs as the default service account, while %s:%s holds all that it was denied.", x.id.namespace, account), step)
	proposals[0].assumptions = p.assumeAbsent(account + " holds nothing beyond what is in the evidence")
	return append(proposals, p.grant(x, proposal{cause: CauseDefaultServiceAccount, summary: "Or grant it to the default account."})...)
}

// accountMeantFor finds the one account beside default that holds all that default was denied, and nothing risky besides.
func (p *planner) accountMeantFor(id identity) string {
	var denied []Request
	wanted := map[Request]bool{}
	for _, x := range p.bySubject[id.user] {
		if len(x.needs) > 0 || len(x.denied) == 0 {
			continue
		}
		denied = append(denied, x.denied...)
		for _, g := range p.wanted(x, !x.namesVary()) {
			wanted[g.Request] = true
		}
	}
	var fitting []string
	for _, name := range slices.Sorted(maps.Keys(p.all.bySubject)) {
		other := identity{user: accountPrefix + id.namespace + ":" + name, namespace: id.namespace, account: name}
		if name == id.account || p.evidence.Complete && !p.accountExists(id.namespace, name, id) || !p.isBound(other) {
			continue
		}
		holdsAll := !slices.ContainsFunc(denied, func(r Request) bool {
			r.User = other.user
			return p.all.allowing(r) == nil
		})
		if holdsAll && !p.holdsRiskBeyond(other, id, wanted) {
			fitting = append(fitting, name)
		}
	}
	if len(fitting) != 1 {
		return ""
	}
	return fitting[0]
}

func (p *planner) isBound(id identity) bool {
	return slices.ContainsFunc(p.all.bySubject[id.account], func(b *Binding) bool {
		h := p.all.resolve(b, id)
		return slices.ContainsFunc(b.Subjects, func(s rbacv1.Subject) bool { return h.names(s, id) })
	})
}

// holdsRiskBeyond reports whether moving from one account to id would bring any risky permission that is not wanted.
func (p *planner) holdsRiskBeyond(id, from identity, wanted map[Request]bool) bool {
	for _, h := range p.all.holdingsOf(id).all {
		if h.role == nil && !p.evidence.Complete {
			return true // A role that could not be read may hold anything.
		}
		for _, rule := range h.rules() {
			for _, r := range requestsOf(rule, from.user, h.namespace) {
				if risk, _ := riskOf(r); risk != RiskLow && !wanted[r] && p.all.allowing(r) == nil {
					return true
				}
			}
		}
	}
	return false
}
