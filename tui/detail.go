package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/rbactriage/rbactriage/internal/report"
	"github.com/rbactriage/rbactriage/internal/safe"
	"github.com/rbactriage/rbactriage/internal/triage"
	"github.com/rbactriage/rbactriage/suggest"
)

// line is a line of a pane, before it is wrapped and coloured.
type line struct {
	kind lineKind
	text string
}

type lineKind int

const (
	proseLine lineKind = iota
	headingLine
	dimLine
	warningLine
	criticalLine
	yamlLine
	// styledLine is safe and coloured already.
	styledLine
)

func yamlLines(objects []suggest.Object) []line {
	var all []line
	for _, text := range lines(report.Manifests(objects)) {
		all = append(all, line{yamlLine, text})
	}
	return all
}

func cautionLines(fix *suggest.Fix) []line {
	var all []line
	for _, caution := range report.Cautions(fix) {
		switch {
		case caution.Kind == report.CautionWithheld: // The detail says this with its key, not its flag.
		case caution.Kind == report.CautionAssumed:
			all = append(all, line{dimLine, caution.Text})
		case fix.Risk == suggest.RiskCritical:
			all = append(all, line{criticalLine, caution.Text})
		default:
			all = append(all, line{warningLine, caution.Text})
		}
	}
	return all
}

var keyForNeed = map[suggest.Need]string{
	suggest.NeedSubject:        "Press s to type the subject.",
	suggest.NeedNamespace:      "Press n to type the namespace.",
	suggest.NeedOwner:          "Press o to type the owner.",
	suggest.NeedWatchNamespace: "Press n to type the namespaces.",
	suggest.NeedAllowCritical:  "Withheld until you press ! and confirm.",
	suggest.NeedWholeMessage:   "Paste the whole message.",
}

// detail explains a finding: its cause and chosen fix, then the other fixes, then the message.
func (m *model) detail(r *row) []line {
	all := []line{{styledLine, m.fixTabs(r)}}
	if r.State == triage.StateLeftOut {
		all = append(all, line{warningLine, "Left out of the YAML. Press space to take it back."})
	}
	for _, fix := range r.Chosen() {
		all = append(all, fixLines(fix)...)
	}
	all = append(all, line{}, line{headingLine, fmt.Sprintf("Message (%s:%d)", r.Source, r.Line)}, line{styledLine, m.marked(r)})
	for _, fix := range r.Fixes {
		if !fix.Recommended {
			all = append(all, line{}, line{headingLine, "Other fix: " + label(fix)})
			all = append(all, fixLines(fix)...)
		}
	}
	return all
}

func fixLines(fix *suggest.Fix) []line {
	all := append([]line{{proseLine, fix.Headline}}, cautionLines(fix)...)
	for _, need := range fix.Needs {
		all = append(all, line{warningLine, keyForNeed[suggest.Need(need)]})
	}
	var steps []line
	for _, step := range fix.Guidance {
		// A step that names a needed flag is replaced by its key above.
		if step.Supplies == "" {
			steps = append(steps, line{proseLine, "- " + step.Text})
		}
	}
	for _, text := range report.Inferences(fix) {
		steps = append(steps, line{dimLine, text})
	}
	// On a small screen the YAML comes first, unless it is useless without the steps.
	objects := yamlLines(slices.Concat(fix.Objects, fix.Withheld))
	if fix.Remedy == suggest.RemedyWatchNamespace {
		return slices.Concat(all, steps, objects)
	}
	if len(objects) > 0 && len(steps) > 0 {
		objects = append(objects, line{})
	}
	return slices.Concat(all, objects, steps)
}

var remedyLabels = map[suggest.Remedy]string{
	suggest.RemedyRole: "Role", suggest.RemedyClusterRole: "ClusterRole", suggest.RemedyBinding: "binding",
	suggest.RemedyWatchNamespace: "watch-namespace", suggest.RemedyChange: "change", suggest.RemedyNone: "nothing to do",
}

func label(fix *suggest.Fix) string {
	switch fix.Variant {
	case suggest.VariantPinned, suggest.VariantUnpinned:
		return remedyLabels[fix.Remedy] + ", " + string(fix.Variant)
	case suggest.VariantBypass:
		return remedyLabels[fix.Remedy] + " with " + fix.Grants[0].Verb
	case suggest.VariantCorrect:
		return "correct in place"
	default:
		return remedyLabels[fix.Remedy]
	}
}

func (m *model) fixTabs(r *row) string {
	tabs := []string{m.theme.bold.Render("Fix:")}
	for _, fix := range slices.CompactFunc(slices.Clone(r.Fixes), func(a, b *suggest.Fix) bool { return a.Variant == b.Variant }) {
		if fix.Recommended {
			tabs = append(tabs, m.theme.field.Render("● "+label(fix)))
		} else {
			tabs = append(tabs, m.theme.dim.Render("○ "+label(fix)))
		}
	}
	if len(tabs) > 2 {
		tabs = append(tabs, m.theme.dim.Render("(← → switch)"))
	}
	return strings.Join(tabs, "  ")
}

// marked shows the message with each parsed field between guillemets, in the order that the server prints them.
func (m *model) marked(r *row) string {
	resource := r.Resource
	if r.Subresource != "" {
		resource += "/" + r.Subresource
	}
	var out strings.Builder
	rest := safe.Line(r.Message)
	for _, field := range [][2]string{
		{`"`, r.Name}, {`ser "`, r.User}, {"cannot ", r.Verb}, {`resource "`, resource}, {`group "`, r.Group}, {`path "`, r.Path},
		{`namespace "`, r.Namespace}, {"at the ", "cluster scope"}, {`webhook "`, r.Webhook}, {"", r.Policy}, {"", r.Signer},
	} {
		lead, value := field[0], safe.Line(field[1])
		if before, after, found := strings.Cut(rest, lead+value); found && value != "" {
			out.WriteString(before + lead + m.theme.field.Render("‹"+value+"›"))
			rest = after
		}
	}
	return out.String() + rest
}

// render wraps and colours lines until it has enough rows.
func (m *model) render(all []line, width, enough int) []string {
	const longest = 2000
	var rows []string
	for _, l := range all {
		if len(rows) >= enough {
			break
		}
		if l.kind != styledLine {
			l.text = safe.Line(ansi.Truncate(l.text, longest, "…"))
		}
		wrapped := []string{l.text}
		if ansi.StringWidth(l.text) > width {
			wrapped = strings.Split(ansi.Wrap(l.text, width-2, ""), "\n")
		}
		for i, text := range wrapped {
			if i > 0 && (l.kind == yamlLine || strings.HasPrefix(l.text, "- ")) {
				text = "  " + text
			}
			if l.kind == yamlLine && strings.HasPrefix(l.text, "#") {
				rows = append(rows, m.theme.dim.Render(text))
			} else {
				rows = append(rows, m.colour(l.kind, text))
			}
		}
	}
	return rows
}

func (m *model) colour(kind lineKind, text string) string {
	switch kind {
	case headingLine:
		return m.theme.bold.Render(text)
	case dimLine:
		return m.theme.dim.Render(text)
	case warningLine:
		return m.theme.warning.Render(text)
	case criticalLine:
		return m.theme.critical.Render(text)
	case yamlLine:
		return m.theme.yaml(text)
	default:
		return text
	}
}
