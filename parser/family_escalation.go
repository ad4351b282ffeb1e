package parser

import (
	"strings"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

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
	if r.Literal("attempting to grant RBAC") {
		r.lack(PartUser)
	} else if !r.escalatingUser() {
		return false
	}
	r.Literal("permissions not currently held")
	r.Literal(":")
	r.takePrefix()
	r.readRules()
	r.sealed = r.Pos
	return true
}

// escalatingUser reads the user, and the words that say that it escalates.
func (r *reading) escalatingUser() bool {
	r.Literal("user")
	if !r.Value(&r.User, "(groups=", "cannot grant extra privileges") {
		return false
	}
	groupsFollow := r.Plain[r.Pos-1] == '='
	if !groupsFollow {
		return true
	}
	// Long group lists are often shortened by hand, so they are not read as a list.
	var groups string
	return r.UpTo(&groups, "is attempting to grant RBAC")
}

func readOldEscalation(r *reading) bool {
	r.takePrefix()
	r.Literal("attempt to grant extra privileges")
	r.Literal(":")
	r.Literal("[")
	r.readRules()
	if !r.readOldUser() {
		r.lack(PartUser)
		r.At(r.LineEnd(r.Pos)) // If the text ends with this line, this notes that the user may be on the next.
	}
	r.sealed = r.Pos
	return true
}

func (r *reading) readOldUser() bool {
	if !r.Literal("] user=&{") {
		return false
	}
	var fields string
	if !r.UpTo(&fields, "[") {
		return false
	}
	r.User, _, _ = strings.Cut(fields, " ")
	return r.User != ""
}

const maxRules = 2000

func (r *reading) readRules() {
	for r.nextRule() {
		start := r.Pos
		rule, ok := r.rule()
		if !ok || len(r.Rules) == maxRules {
			r.Pos = start // What it ran into may be another message.
			r.lack(PartRequest)
			return
		}
		r.Rules = append(r.Rules, rule)
	}
	if len(r.Rules) == 0 {
		r.lack(PartRequest)
	}
}

// nextRule moves into the next rule.
func (r *reading) nextRule() bool {
	if r.Literal("{", "PolicyRule{", ", {") {
		return true
	}
	return r.ruleBehindHeader()
}

// ruleBehindHeader moves into a rule on the next line, past the header that a log collector put before it:
//
//	2026-03-12T09:00:00Z {APIGroups:[""], Resources:["nodes"], Verbs:["get"]}
func (r *reading) ruleBehindHeader() bool {
	next := r.SkipSpace(r.Pos)
	if r.At(next) == logtext.RecordEnd {
		next++
	}
	if r.At(next) == logtext.RecordEnd || !ascii.OneOf(r.Plain[next-1], "\n\r\f") {
		return false
	}
	line := r.Plain[next:r.LineEnd(next)]
	for _, field := range []string{"{APIGroups:", "{NonResourceURLs:"} {
		header, _, found := strings.Cut(line, field)
		// With "grant" before it, the rule is another message's.
		if found && !strings.Contains(header, "grant") && r.isOwnHeader(header) {
			r.Pos = next + len(header) + len("{")
			return true
		}
	}
	return false
}

// rule reads a rule's fields, by name or in the struct's order, and its closing brace.
func (r *reading) rule() (rule Rule, ok bool) {
	names := []string{"Verbs:", "APIGroups:", "Resources:", "ResourceNames:", "NonResourceURLs:"}
	fields := []*[]string{&rule.Verbs, &rule.APIGroups, &rule.Resources, &rule.ResourceNames, &rule.NonResourceURLs}
	for position := 0; !r.Literal("}"); position++ {
		if position == len(fields) {
			return rule, false
		}
		field := fields[position]
		for i, name := range names {
			if r.Literal(name) {
				field = fields[i]
				break
			}
		}
		*field, ok = r.List()
		if !ok {
			return rule, false
		}
		r.Literal(",")
	}
	if len(rule.Resources) > 0 && len(rule.APIGroups) == 0 {
		rule.APIGroups = []string{""} // Without quotes, the core group prints as nothing.
	}
	return rule, len(rule.Verbs) > 0 && len(rule.Resources)+len(rule.NonResourceURLs) > 0
}
