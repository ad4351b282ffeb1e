package parser

import "strings"

// Escalation prevention, with one rule on each following line:
//
//	user "u" (groups=["g"]) is attempting to grant RBAC permissions not currently held:
//	{APIGroups:[""], Resources:["secrets"], Verbs:["list"]}
var escalationFamily = family{
	kind:     KindEscalation,
	clues:    []string{"attempting to grant RBAC", "not currently held", "cannot grant extra privileges"},
	openings: []string{"user", "attempting to grant RBAC"},
	read:     readEscalation,
}

// Before 1.12:
//
//	attempt to grant extra privileges: [{[get] [] [nodes] [] []}] user=&{u uid [g] map[]} ownerrules=[]
var oldEscalationFamily = phrased(KindEscalation, readOldEscalation, "attempt to grant extra privileges")

var aggregationFamily = phrased(KindEscalation, wholeReason, "must have cluster-admin privileges to use the aggregationRule")

func readEscalation(r *reading) bool {
	if r.literal("user") {
		if !r.value(&r.User, "(groups=", "cannot grant extra privileges") {
			return false
		}
		if r.s[r.pos-1] == '=' {
			// Long group lists are often shortened by hand.
			var groups string
			if !r.upTo(&groups, "is attempting to grant RBAC") {
				return false
			}
		}
	} else {
		r.literal("attempting to grant RBAC")
		r.lack(PartUser)
	}
	r.literal("permissions not currently held")
	r.literal(":")
	r.takePrefix()
	r.readRules()
	r.sealed = r.pos
	return true
}

func readOldEscalation(r *reading) bool {
	r.takePrefix()
	r.literal("attempt to grant extra privileges")
	r.literal(":")
	r.literal("[")
	r.readRules()
	if !r.literal("] user=&{") || !r.readOldUser() {
		r.lack(PartUser)
	}
	r.sealed = r.pos
	return true
}

func (r *reading) readOldUser() bool {
	var fields string
	if !r.upTo(&fields, "[") {
		return false
	}
	r.User, _, _ = strings.Cut(fields, " ")
	return r.User != ""
}

const maxRules = 2000

func (r *reading) readRules() {
	for r.nextRule() {
		start := r.pos
		rule, ok := r.rule()
		if !ok || len(r.Rules) == maxRules {
			r.pos = start // What it ran into may be another message.
			r.lack(PartRequest)
			return
		}
		r.Rules = append(r.Rules, rule)
	}
	if len(r.Rules) == 0 {
		r.lack(PartRequest)
	}
}

// nextRule moves into the next rule. A log collector may have put its own header before each line of the list.
func (r *reading) nextRule() bool {
	if r.literal("{", "PolicyRule{", ", {") {
		return true
	}
	next := r.skipSpace(r.pos)
	if r.at(next) == recordEnd {
		next++
	}
	if r.at(next) == recordEnd || !oneOf(r.s[next-1], "\n\r\f") {
		return false
	}
	line := r.s[next:r.lineEnd(next)]
	for _, field := range []string{"{APIGroups:", "{NonResourceURLs:"} {
		if n := strings.Index(line, field); n >= 0 && !strings.Contains(line[:n], "grant") {
			r.pos = next + n + 1
			return true
		}
	}
	return false
}

// rule reads a rule's fields, by name or in the struct's order, and its closing brace.
func (r *reading) rule() (rule Rule, ok bool) {
	names := []string{"Verbs:", "APIGroups:", "Resources:", "ResourceNames:", "NonResourceURLs:"}
	fields := []*[]string{&rule.Verbs, &rule.APIGroups, &rule.Resources, &rule.ResourceNames, &rule.NonResourceURLs}
	for position := 0; !r.literal("}"); position++ {
		if position == len(fields) {
			return rule, false
		}
		field := fields[position]
		for i, name := range names {
			if r.literal(name) {
				field = fields[i]
				break
			}
		}
		if *field, ok = r.list(); !ok {
			return rule, false
		}
		r.literal(",")
	}
	if len(rule.Resources) > 0 && len(rule.APIGroups) == 0 {
		rule.APIGroups = []string{""} // Without quotes, the core group prints as nothing.
	}
	return rule, len(rule.Verbs) > 0 && len(rule.Resources)+len(rule.NonResourceURLs) > 0
}
