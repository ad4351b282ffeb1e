package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/internal/safe"
	"github.com/rbactriage/rbactriage/parser"
	"github.com/rbactriage/rbactriage/suggest"
)

// Subject shortens a service account's user name to what --subject takes.
func Subject(user string) string {
	return safe.Line(cmp.Or(strings.TrimPrefix(user, "system:serviceaccount:"), "(unknown caller)"))
}

// Request says in a few words what a finding was refused.
func Request(f *parser.Finding) string {
	r := suggest.Request{Verb: f.Verb, Group: f.Group, Resource: f.Resource, Subresource: f.Subresource, Name: f.Name, Path: f.Path}
	text := r.String()
	if len(f.Names) > 1 {
		text += " and others"
	}
	if f.Kind != parser.KindRBAC {
		text = strings.TrimSuffix(string(f.Kind)+": "+cmp.Or(text, f.Webhook, f.Policy), ": ")
	}
	return safe.Line(text)
}

// Scope gives a finding's namespace, "cluster", or "" if the message does not say.
func Scope(f *parser.Finding) string {
	if f.Namespace == "" && f.Kind == parser.KindRBAC && !f.Lacks(parser.PartScope) {
		return "cluster"
	}
	return safe.Line(f.Namespace)
}

// Headline describes a finding in one line.
func Headline(f *parser.Finding) string {
	line := Request(f)
	if f.Kind == parser.KindRBAC {
		line = Subject(f.User) + " cannot " + line
	}
	if f.Namespace != "" {
		return line + " in " + Scope(f)
	} else if Scope(f) != "" && f.Path == "" {
		return line + " at cluster scope"
	}
	return line
}

// Summary gives a fix's summary without the "Or" that an alternative's starts with, so that it can stand alone.
func Summary(fix *suggest.Fix) string {
	rest := strings.TrimPrefix(strings.TrimPrefix(fix.Summary, "Or, "), "Or ")
	if rest == fix.Summary {
		return rest
	}
	return strings.ToUpper(rest[:1]) + rest[1:]
}

// Explain gives a fix's summary and what goes with it, one safe line for each sentence.
func Explain(fix *suggest.Fix) []string {
	lines := []string{Summary(fix)}
	for _, step := range fix.Steps {
		lines = append(lines, "- "+step)
	}
	lines = slices.Concat(lines, Inferences(fix), Cautions(fix))
	for i := range lines {
		lines[i] = safe.Line(lines[i])
	}
	return lines
}

// Cautions gives what must be read before a fix is applied.
func Cautions(fix *suggest.Fix) []string {
	var lines []string
	if len(fix.Assumptions) > 0 {
		lines = append(lines, safe.Line("Assumed: "+strings.Join(fix.Assumptions, "; ")+"."))
	}
	for _, warning := range fix.Warnings {
		label := "Warning"
		if fix.Risk != suggest.RiskLow {
			label += " (" + string(fix.Risk) + " risk)"
		}
		lines = append(lines, safe.Line(label+": "+warning+"."))
	}
	if len(fix.Withheld) > 0 {
		lines = append(lines, "Withheld: this grant is critical. If you mean it, pass --allow-critical.")
	}
	return lines
}

// Inferences gives the reason for each permission that was not itself denied.
func Inferences(fix *suggest.Fix) []string {
	var reasons, lines []string
	requests, seen := map[string][]string{}, map[string]bool{}
	for _, g := range fix.Grants {
		if g.Inferred == "" {
			continue
		}
		if request := g.String(); !seen[request] {
			if seen[request] = true; requests[g.Inferred] == nil {
				reasons = append(reasons, g.Inferred)
			}
			requests[g.Inferred] = append(requests[g.Inferred], request)
		}
	}
	for _, reason := range reasons {
		lines = append(lines, fmt.Sprintf("Inferred: %s, because %s.", strings.Join(requests[reason], ", "), reason))
	}
	return lines
}

// Notices are for stderr: what a pipe into kubectl would hide.
func Notices(plan suggest.Plan) []string {
	var lines []string
	for i := range plan.Fixes {
		switch fix := &plan.Fixes[i]; {
		case !fix.Recommended:
		case len(fix.Objects) == 0 || fix.Remedy == suggest.RemedyWatchNamespace:
			lines = append(lines, strings.Join(Explain(fix), "\n  "))
		default:
			for _, caution := range Cautions(fix) {
				lines = append(lines, Subject(fix.Subject)+": "+caution)
			}
		}
	}
	return lines
}

// section is a recommended fix, with the alternatives that no earlier section has shown.
type section struct {
	fix          *suggest.Fix
	alternatives []*suggest.Fix
	// objects are the fix's, less those that an earlier section printed.
	objects []suggest.Object
}

func sections(plan suggest.Plan) []section {
	alternatives := map[string][]*suggest.Fix{}
	for i := range plan.Fixes {
		if fix := &plan.Fixes[i]; !fix.Recommended {
			for _, id := range fix.Findings {
				alternatives[id] = append(alternatives[id], fix)
			}
		}
	}
	var all []section
	shown, printed := map[*suggest.Fix]bool{}, map[string]bool{}
	for i := range plan.Fixes {
		s := section{fix: &plan.Fixes[i]}
		if !s.fix.Recommended {
			continue
		}
		for _, id := range s.fix.Findings {
			for _, other := range alternatives[id] {
				if !shown[other] {
					shown[other], s.alternatives = true, append(s.alternatives, other)
				}
			}
		}
		for _, object := range s.fix.Objects {
			if !printed[object.String()] {
				printed[object.String()], s.objects = true, append(s.objects, object)
			}
		}
		all = append(all, s)
	}
	return all
}

// comment writes the section's explanation and alternatives behind a comment mark.
func (s section) comment(out *strings.Builder, mark string) {
	for _, line := range Explain(s.fix) {
		wrap(out, mark, line)
	}
	for _, other := range s.alternatives {
		// A user who switched fixes in the TUI has no use for the one they turned down.
		if other.Rank < s.fix.Rank {
			continue
		}
		words := []string{"Alternative:", Summary(other)}
		if other.Risk == suggest.RiskCritical {
			words[0] = "Alternative (critical):"
		}
		wrap(out, mark, safe.Line(strings.Join(append(words, other.Steps...), " ")))
	}
}

// wrap folds a line at spaces, unless it holds a command, which must stay whole to be copied.
func wrap(out *strings.Builder, mark, line string) {
	const width = 100
	indent := ""
	for len(mark)+len(indent)+len(line) > width && !strings.HasPrefix(line, "kubectl ") {
		head, _, isCommand := strings.Cut(line[:min(len(line), width-len(mark)-len(indent)+len(": kubectl "))], ": kubectl ")
		cut := strings.LastIndexByte(line[:width-len(mark)-len(indent)], ' ')
		if isCommand {
			cut = len(head) + 1
		}
		if cut <= 1 {
			break
		}
		out.WriteString(mark + indent + line[:cut] + "\n")
		line, indent = line[cut+1:], "  "
	}
	out.WriteString(mark + indent + line + "\n")
}
