package tui

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
)

// pane is what the area beside or below the list shows.
type pane int

const (
	paneDetail pane = iota
	paneYAML
	paneHelp
)

type model struct {
	Config
	ctx           context.Context
	width, height int
	theme         theme

	snapshot
	// visible are the rows that pass the filter. cursor indexes them, and selected keeps it on its finding when they change.
	visible  []*row
	cursor   int
	selected string
	filter   string
	listTop  int

	pane   pane
	scroll int
	dialog *dialog
	// message is the outcome of the last action.
	message string
	typing  burst
	pastes  int
	// showPasted is a paste whose findings are not yet in a snapshot.
	showPasted pasted
}

func newModel(ctx context.Context, config Config) *model {
	return &model{Config: config, ctx: ctx, width: 80, height: 24, theme: newTheme(true)}
}

// Init asks for the background colour without waiting for it, since some terminals never answer.
func (m *model) Init() tea.Cmd { return tea.RequestBackgroundColor }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		if msg.Width > 0 && msg.Height > 0 {
			m.width, m.height = msg.Width, msg.Height
		}
	case tea.BackgroundColorMsg:
		m.theme = newTheme(msg.IsDark())
	case snapshot:
		m.snapshot = msg
		m.refilter()
		m.revealPaste()
	case tea.KeyPressMsg:
		return m, m.press(msg)
	case burstEnded:
		return m, m.endBurst()
	case tea.PasteMsg:
		return m, m.paste(msg.Content)
	case pasted:
		m.showPasted, m.message = msg, msg.summary()
		m.revealPaste()
	case loggedIn:
		return m, m.findVetoes(msg)
	case connected:
		m.askApply(msg)
	case applied:
		m.showOutcome(msg)
	}
	return m, nil
}

func (m *model) refilter() {
	m.visible = m.visible[:0]
	words := strings.Fields(strings.ToLower(m.filter))
	for i := range m.rows {
		if r := &m.rows[i]; len(words) == 0 || r.matches(words) {
			m.visible = append(m.visible, r)
		}
	}
	if !m.selectID(m.selected) {
		m.moveTo(m.cursor)
	}
}

func (r *row) matches(words []string) bool {
	text := strings.ToLower(strings.Join([]string{r.subject, r.request, r.scope, string(r.State), string(r.Risk)}, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

func (m *model) selectID(id string) bool {
	at := slices.IndexFunc(m.visible, func(r *row) bool { return r.ID == id })
	if at >= 0 {
		m.moveTo(at)
	}
	return at >= 0
}

func (m *model) moveTo(cursor int) {
	m.cursor = max(0, min(cursor, len(m.visible)-1))
	if r := m.current(); r != nil && r.ID != m.selected {
		m.selected = r.ID
		if m.pane == paneDetail {
			m.scroll = 0
		}
	}
}

func (m *model) current() *row {
	if len(m.visible) == 0 {
		return nil
	}
	return m.visible[m.cursor]
}

func (m *model) show(p pane) { m.pane, m.scroll = p, 0 }
