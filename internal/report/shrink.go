package report

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/rbactriage/rbactriage/internal/rbac"
	"github.com/rbactriage/rbactriage/internal/safe"
	"github.com/rbactriage/rbactriage/suggest"
)

// mostListed is how many refused requests or unused rights are shown. The JSON has them all.
const mostListed = 10

// Shrinking says what goes with a shrunken role: how far the log can be trusted, held against used, and the order of work.
func Shrinking(plan suggest.Plan) string {
	s := plan.Shrink
	if s == nil {
		return ""
	}
	var out paragraphs
	out.say("Allowed requests of %s: %d. Permissions that they need: %d. %s", Subject(s.Subject), s.Requests, s.Needed, covered(s.Window))
	out.say("Rare paths, such as failures and upgrades, and whatever the audit policy omits are missing from that.")
	if len(s.Refused) > 0 {
		out.say("These were refused, and are not granted:")
		listSome(&out, s.Refused, func(r suggest.CountedRequest) string { return fmt.Sprintf("%s (%dx)", Permission(r.Request), r.Count) })
	}
	for _, unknown := range s.Unknown {
		out.say("Not worked out: %s", unknown)
	}
	if s.HasEvidence {
		out.say("Permissions that it holds: %d. Beyond what it needs: %d.%s", s.Held, len(s.Unused), wildcardNote(s.Unused))
		listSome(&out, s.Unused, func(r suggest.UnusedRight) string { return fmt.Sprintf("%s: %s", r.Risk, Permission(r.Request)) })
	}
	out.orderOfWork(plan)
	return out.String()
}

func wildcardNote(unused []suggest.UnusedRight) string {
	if !slices.ContainsFunc(unused, func(r suggest.UnusedRight) bool { return strings.Contains(r.String(), "*") }) {
		return ""
	}
	return " One with a * counts once, but stands for every verb, resource or group: * *.* is anything at all."
}

func covered(w suggest.Window) string {
	if w.From.IsZero() {
		return "The log has no times."
	}
	from, to := w.From.UTC().Format(time.RFC3339), w.To.UTC().Format(time.RFC3339)
	return fmt.Sprintf("The log covers %s, from %s to %s.", w.To.Sub(w.From).Round(time.Second), from, to)
}

type paragraphs struct{ strings.Builder }

func (p *paragraphs) say(form string, values ...any) {
	wrap(&p.Builder, "", safe.Line(fmt.Sprintf(form, values...)))
}

// show gives a line whole, so that a command can be copied.
func (p *paragraphs) show(line string) { p.WriteString("    " + safe.Line(line) + "\n") }

func listSome[T any](out *paragraphs, items []T, word func(T) string) {
	for _, item := range items[:min(len(items), mostListed)] {
		out.show(word(item))
	}
	if len(items) > mostListed {
		out.show(fmt.Sprintf("and %d more, which -o json lists", len(items)-mostListed))
	}
}

func (p *paragraphs) orderOfWork(plan suggest.Plan) {
	s := plan.Shrink
	if !s.HasEvidence {
		for _, wide := range s.Wide {
			p.say("The log shows that %s gives it %s.", wide.Binding, wide.Role)
		}
		p.say("To see what it holds and does not use, and the commands that take that away, add --from-cluster.")
		return
	}
	if len(s.Wide) == 0 {
		p.say("No binding that was read gives it more than it needs, so there is nothing to remove.")
		return
	}
	p.say("1. Add the new role.")
	if slices.ContainsFunc(plan.Bundles(), func(b suggest.Bundle) bool { return b.Withheld }) {
		p.say("Warning: part of it is critical and withheld. Without --allow-critical, step 2 breaks the work that needs that part.")
	}
	if len(s.Unknown) > 0 {
		p.say("Warning: settle what was not worked out first, or step 2 may break that work.")
	}
	p.say("2. Remove the wide bindings. rbactriage does not do this. If a chart or a repository made one, remove it there.")
	for _, wide := range s.Wide {
		p.removal(wide)
	}
	follow := []string{"rbactriage", "AUDIT_LOG", "-f"}
	if id := rbac.Identify(s.Subject); id.IsAccount() {
		follow = []string{"rbactriage", "pods", "-f", "-n", id.Namespace}
	}
	p.say("3. Follow it for denials, for long enough to meet its rare paths: %s", safe.Command(append(follow, "--subject", Subject(s.Subject))...))
}

func (p *paragraphs) removal(wide suggest.WideBinding) {
	switch {
	case wide.Group != "":
		p.say("%s gives %s to its group %s. One member cannot be taken out of that: narrow the binding, or the group.", wide.Binding, wide.Role, wide.Group)
		return
	case wide.Remove == "":
		p.say("%s gives it %s. --from-cluster gives the command that removes that.", wide.Binding, wide.Role)
		return
	case wide.IsShared:
		p.say("%s gives %s to others too. To take out this subject alone:", wide.Binding, wide.Role)
	default:
		p.say("%s gives it %s:", wide.Binding, wide.Role)
	}
	p.show(wide.Remove)
	p.say("To undo that:")
	p.show(wide.Undo)
}

// GapsText lists an audit log's users.
func GapsText(gaps []*suggest.Shrink) string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SUBJECT\tREQUESTS\tREFUSED\tNEEDS\tUNUSED\tRISK\tTHROUGH")
	for _, s := range gaps {
		unused, risk, through := fmt.Sprint(len(s.Unused)), string(s.Risk()), "-"
		if len(s.Wide) > 0 {
			through = safe.Line(s.Wide[0].Role)
		}
		if len(s.Unused) == 0 && (!s.HasEvidence || len(s.Wide) > 0) {
			unused, risk = "?", "?"
		} else if len(s.Unused) > 0 && strings.Contains(s.Unused[0].String(), "*") {
			unused = "*"
		}
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%s\t%s\t%s\n", Subject(s.Subject), s.Requests, len(s.Refused), s.Needed, unused, risk, through)
	}
	_ = table.Flush() // A Builder cannot fail.
	return out.String() + "\n" + covered(gaps[0].Window) + "\n"
}

// GapsJSON is the same for programs.
func GapsJSON(gaps []*suggest.Shrink) string {
	return indentedValue(struct {
		Version  int               `json:"version"`
		Accounts []*suggest.Shrink `json:"accounts"`
	}{jsonVersion, gaps})
}
