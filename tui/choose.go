package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/rbactriage/rbactriage/parser"
	"github.com/rbactriage/rbactriage/suggest"
)

// choose handles the keys that decide about one finding.
func (m *model) choose(r *row, key string) {
	choice := m.Session.Choice(r.ID)
	switch key {
	case "right", "l":
		m.switchFix(r, choice, 1)
	case "left", "h":
		m.switchFix(r, choice, -1)
	case "space", "x":
		m.Session.Choose(func(c *suggest.Choice) { c.Skip = !c.Skip }, r.ID)
	case "!":
		m.askCritical(r, choice)
	case "n":
		m.askNamespaces(r, choice)
	case "s":
		if !slices.Contains(r.Needs, "--subject") && choice.Subject == "" && r.Kind == parser.KindRBAC && r.Reporter == "" {
			m.message = "This message names its subject."
			return
		}
		m.askFact("Subject (NAMESPACE:ACCOUNT or user): ", choice.Subject, func(f *suggest.Facts, value string) { f.Subject = value }, r.ID)
	case "o":
		if r.Kind != parser.KindOwnerFinalizers {
			m.message = "Only an owner-finalizers finding has an owner to name."
			return
		}
		m.askFact("Owner (RESOURCE[.GROUP]): ", choice.Owner, func(f *suggest.Facts, value string) { f.Owner = value }, r.ID)
	}
}

func (m *model) switchFix(r *row, choice suggest.Choice, step int) {
	variants := r.variants()
	if len(variants) == 1 {
		m.message = "This finding has one fix."
		return
	}
	next := variants[(max(0, slices.Index(variants, choice.Variant))+step+len(variants))%len(variants)]
	// Consent to one critical grant does not carry over to another.
	m.Session.Choose(func(c *suggest.Choice) { c.Variant, c.Skip, c.AllowCritical = next, false, false }, r.ID)
	m.scroll = 0
}

func (m *model) askNamespaces(r *row, choice suggest.Choice) {
	if !slices.Contains(r.variants(), suggest.VariantWatchNamespace) || choice.ClusterWide {
		if r.Kind == parser.KindRBAC && !slices.Contains(r.Needs, "-n") && choice.Namespace == "" && !choice.ClusterWide {
			m.message = "This message names its scope."
			return
		}
		m.askFact("Namespace (* for cluster scope): ", choice.Namespace, func(f *suggest.Facts, value string) {
			if f.Namespace, f.ClusterWide = value, value == "*"; f.ClusterWide {
				f.Namespace = ""
			}
		}, r.ID)
		return
	}
	// One setting limits all that a workload watches.
	var ids []string
	for i := range m.rows {
		if other := &m.rows[i]; other.User == r.User && slices.Contains(other.variants(), suggest.VariantWatchNamespace) {
			ids = append(ids, other.ID)
		}
	}
	m.askFact("Limit it to namespaces (a,b): ", strings.Join(choice.WatchNamespaces, ","), func(f *suggest.Facts, value string) {
		f.WatchNamespaces = strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' })
	}, ids...)
}

func (m *model) askFact(question, current string, set func(*suggest.Facts, string), ids ...string) {
	m.prompt(question, current, func(value string) tea.Cmd {
		value = strings.TrimSpace(value)
		var typed suggest.Facts
		set(&typed, value)
		if err := typed.Validate(); err != nil {
			_, m.message, _ = strings.Cut(err.Error(), " ") // The error opens with a flag's name.
			return nil
		}
		m.Session.Choose(func(c *suggest.Choice) {
			set(&c.Facts, value)
			c.Variant, c.AllowCritical = "", false
		}, ids...)
		return nil
	})
}

func (m *model) askCritical(r *row, choice suggest.Choice) {
	allow := func(allowed bool) { m.Session.Choose(func(c *suggest.Choice) { c.AllowCritical = allowed }, r.ID) }
	switch {
	case choice.AllowCritical:
		allow(false)
	case r.state != stateWithheld:
		m.message = "Nothing is withheld for this finding."
	default:
		var body []line
		for _, fix := range r.chosen() {
			if len(fix.Withheld) > 0 {
				body = slices.Concat(body, cautionLines(fix), yamlLines(fix.Withheld))
			}
		}
		m.confirm("Critical grant", body, "Allow "+r.subject+" to "+r.request+"?", func() tea.Cmd {
			allow(true)
			return nil
		})
	}
}
