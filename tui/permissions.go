package tui

import (
	"strconv"
	"strings"

	"github.com/rbactriage/rbactriage/internal/report"
	"github.com/rbactriage/rbactriage/suggest"
)

// inferredMark follows a verb that was not itself denied. It is no asterisk, which in a rule means every verb.
const inferredMark = "†"

// permissionLines words grants as briefly as their rules would: the same verbs in the same scope share a line.
func permissionLines(grants []suggest.Grant) []line {
	type rule struct{ verbs, scope string }
	var verbs ordered[suggest.Request]
	var reasons ordered[string]
	for _, g := range deniedFirst(grants) {
		target, verb := g.Request, g.Verb
		target.Verb = ""
		if g.Inferred != "" && !verbs.has(target, verb) {
			verb += inferredMark
			reasons.add(g.Inferred, g.Verb)
		}
		verbs.add(target, verb)
	}
	var rules ordered[rule]
	for _, target := range verbs.keys {
		rules.add(rule{strings.Join(verbs.values[target], ", "), scopeOf(target)}, targetOf(target))
	}
	var all []line
	for _, key := range rules.keys {
		all = append(all, line{kind: goodLine, text: "+ " + key.verbs + "  " + strings.Join(rules.values[key], ", ") + key.scope})
	}
	for _, reason := range reasons.keys {
		all = append(all, line{kind: dimLine, text: inferredMark + " " + strings.Join(reasons.values[reason], ", ") + " inferred: " + reason + "."})
	}
	return all
}

// deniedFirst keeps a verb that one finding infers, and another was denied, from being marked.
func deniedFirst(grants []suggest.Grant) []suggest.Grant {
	var denied, inferred []suggest.Grant
	for _, g := range grants {
		if g.Inferred == "" {
			denied = append(denied, g)
		} else {
			inferred = append(inferred, g)
		}
	}
	return append(denied, inferred...)
}

func targetOf(r suggest.Request) string {
	if r.Path != "" {
		return strconv.Quote(r.Path)
	}
	return strings.TrimSpace(r.String())
}

func scopeOf(r suggest.Request) string {
	switch {
	case r.Path != "":
		return ""
	case r.Namespace == "":
		return "  cluster-wide"
	}
	return "  in " + r.Namespace
}

func grantsOf(fixes []*suggest.Fix) []suggest.Grant {
	var grants []suggest.Grant
	for _, fix := range fixes {
		grants = append(grants, fix.Grants...)
	}
	return grants
}

// permissionsBySubject names who gets what, for fixes that may be for several.
func permissionsBySubject(fixes []*suggest.Fix) []line {
	var subjects []string
	bySubject := map[string][]*suggest.Fix{}
	for _, fix := range fixes {
		if bySubject[fix.Subject] == nil {
			subjects = append(subjects, fix.Subject)
		}
		bySubject[fix.Subject] = append(bySubject[fix.Subject], fix)
	}
	var all []line
	for _, subject := range subjects {
		all = append(all, line{text: "For " + report.Subject(subject) + ":"})
		all = append(all, permissionLines(grantsOf(bySubject[subject]))...)
	}
	return all
}
