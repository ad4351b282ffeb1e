package tui

import (
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/rbactriage/rbactriage/internal/triage"
	"github.com/rbactriage/rbactriage/suggest"
)

// choose handles the keys that decide about one finding.
func (m *model) choose(r *row, key string) {
	choice := m.Session.Choices.Of(r.ID)
	switch key {
	case "right", "l":
		m.switchFix(r, 1)
	case "left", "h":
		m.switchFix(r, -1)
	case "space", "x":
		m.Session.Choices.ToggleSkip(r.ID)
	case "!":
		m.askCritical(r, choice)
	case "n":
		m.askNamespaces(r, choice)
	case "s":
		if !r.Accepts(suggest.NeedSubject, choice.Facts) {
			m.message = "This message names its subject."
			return
		}
		m.askFact("Subject (NAMESPACE:ACCOUNT or user): ", choice.Subject, func(f *suggest.Facts, value string) { f.Subject = value }, r.ID)
	case "o":
		if !r.Accepts(suggest.NeedOwner, choice.Facts) {
			m.message = "Only an owner-finalizers finding has an owner to name."
			return
		}
		m.askFact("Owner (RESOURCE[.GROUP]): ", choice.Owner, func(f *suggest.Facts, value string) { f.Owner = value }, r.ID)
	}
}

func (m *model) switchFix(r *row, step int) {
	if !m.Session.Choices.Switch(&r.Item, step) {
		m.message = "This finding has one fix."
		return
	}
	m.scroll = 0
}

func (m *model) askNamespaces(r *row, choice suggest.Choice) {
	switch {
	case r.Accepts(suggest.NeedWatchNamespace, choice.Facts) && !choice.ClusterWide:
		m.askFact("Limit it to namespaces (a,b): ", strings.Join(choice.WatchNamespaces, ","), setWatchNamespaces, m.watchedBy(r.User)...)
	case r.Accepts(suggest.NeedNamespace, choice.Facts):
		m.askFact("Namespace (* for cluster scope): ", choice.Namespace, setScope, r.ID)
	default:
		m.message = "This message names its scope."
	}
}

// watchedBy lists the findings that one setting of a workload's would limit.
func (m *model) watchedBy(user string) []string {
	var ids []string
	for i := range m.rows {
		if r := &m.rows[i]; r.User == user && r.Accepts(suggest.NeedWatchNamespace, suggest.Facts{}) {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

func setWatchNamespaces(f *suggest.Facts, value string) {
	f.WatchNamespaces = strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' })
}

func setScope(f *suggest.Facts, value string) {
	if value == "*" {
		f.Namespace, f.ClusterWide = "", true
	} else {
		f.Namespace, f.ClusterWide = value, false
	}
}

func (m *model) askFact(question, current string, set func(*suggest.Facts, string), ids ...string) {
	m.prompt(question, current, func(value string) tea.Cmd {
		err := m.Session.Choices.Supply(func(f *suggest.Facts) { set(f, strings.TrimSpace(value)) }, ids...)
		if wrong, ok := errors.AsType[*suggest.FactError](err); ok {
			m.message = wrong.Problem()
		}
		return nil
	})
}

func (m *model) askCritical(r *row, choice suggest.Choice) {
	switch {
	case choice.AllowCritical:
		m.Session.Choices.Consent(r.ID, false)
	case r.State != triage.StateWithheld:
		m.message = "Nothing is withheld for this finding."
	default:
		var body []line
		for _, fix := range r.Chosen() {
			if len(fix.Withheld) > 0 {
				body = slices.Concat(body, cautionLines(fix), yamlLines(fix.Withheld))
			}
		}
		m.confirm("Critical grant", body, "Allow "+r.subject+" to "+r.request+"?", func() tea.Cmd {
			m.Session.Choices.Consent(r.ID, true)
			return nil
		})
	}
}
