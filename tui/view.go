package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/rbactriage/rbactriage/internal/safe"
)

// layout divides the screen between the status line at the top and the key line at the bottom.
type layout struct {
	sideBySide                                   bool
	listWidth, listHeight, paneWidth, paneHeight int
}

func (m *model) layout() layout {
	const wide, listShare = 150, 0.4
	body := m.height - 2
	if len(m.status.Notices) > 0 {
		body--
	}
	switch {
	case len(m.rows) == 0 || m.pane == paneHelp || m.dialog != nil && m.dialog.body != nil:
		return layout{paneWidth: m.width, paneHeight: body}
	case m.width >= wide && m.pane != paneYAML: // The YAML's comments are too wide for half a screen.
		list := m.width * 58 / 100
		return layout{true, list, body, m.width - list - 3, body}
	}
	most := max(3, int(float64(body)*listShare))
	list := min(most, 1+max(1, m.listLines(min(most, len(m.visible)))))
	return layout{false, m.width, list, m.width, body - list}
}

func (m *model) View() tea.View {
	view := tea.View{AltScreen: true}
	if m.width < 50 || m.height < 10 {
		view.Content = fit("The window is too small. q quits.", m.width)
		return view
	}
	l := m.layout()
	rows, pane := []string{m.statusLine()}, m.paneRows(l.paneWidth, l.paneHeight)
	if l.listHeight > 0 {
		list := padded(m.list(l.listWidth, l.listHeight), l.listHeight)
		for i, text := range list {
			if l.sideBySide {
				list[i] = fit(text, l.listWidth) + m.theme.dim.Render(" │ ") + pane[i]
			}
		}
		rows = append(rows, list...)
	}
	if !l.sideBySide {
		rows = append(rows, pane...)
	}
	if notices := m.status.Notices; len(notices) > 0 {
		text := "! " + safe.Line(notices[len(notices)-1].Err.Error())
		if len(notices) > 1 {
			text = fmt.Sprintf("! (%d, see ?) %s", len(notices), text[2:])
		}
		rows = append(rows, m.theme.warning.Render(fit(text, m.width)))
	}
	bottom, cursor := m.bottomLine()
	view.Content, view.Cursor = strings.Join(append(rows, bottom), "\n"), cursor
	return view
}

func padded(rows []string, height int) []string {
	return append(rows, make([]string, max(0, height-len(rows)))...)[:height]
}

func (m *model) statusLine() string {
	s := m.status
	parts := []string{counted(len(m.rows), "finding")}
	if m.filter != "" {
		parts[0] = fmt.Sprintf("%d of %s match /%s", len(m.visible), parts[0], m.filter)
	}
	switch {
	case s.Sources == 1:
		parts = append(parts, counted(int(s.Lines), "line")+" from "+ansi.TruncateLeft(safe.Line(s.LastSource), len(s.LastSource)-24, "…"))
	case s.Sources > 1:
		parts = append(parts, counted(int(s.Lines), "line")+" from "+counted(s.Sources, "source"))
	}
	if !s.Done && s.Bytes < s.Size {
		parts = append(parts, fmt.Sprintf("reading %d%%", 100*s.Bytes/s.Size))
	} else if !s.Done {
		parts = append(parts, "live")
	}
	if s.Context != "" {
		parts = append(parts, "context "+s.Context)
	}
	return m.theme.field.Render("rbactriage") + "  " + fit(safe.Line(strings.Join(parts, " · ")), m.width-len("rbactriage  "))
}

func (m *model) paneRows(width, height int) []string {
	title, content := m.paneContent(height)
	rows := m.render(content, width, m.scroll+height)
	if m.pane != paneYAML || m.dialog != nil && m.dialog.body != nil {
		m.scroll = max(0, min(m.scroll, len(rows)-height+1))
		rows = rows[m.scroll:]
	}
	more := ""
	if len(rows) >= height {
		more = " PgDn for more ─"
	}
	title = ansi.Truncate(safe.Line(title), width-ansi.StringWidth(more)-4, "…")
	rule := m.theme.dim.Render("─ ") + m.theme.bold.Render(title) +
		m.theme.dim.Render(" "+strings.Repeat("─", max(0, width-ansi.StringWidth(title+more)-3))+more)
	return padded(slices.Insert(rows, 0, rule), height)
}

func (m *model) paneContent(height int) (title string, content []line) {
	switch r := m.current(); {
	case m.dialog != nil && m.dialog.body != nil:
		return m.dialog.title, m.dialog.body
	case m.pane == paneHelp:
		for _, entry := range help {
			content = append(content, line{styledLine, "  " + m.theme.field.Render(fit(entry[0], 16)) + entry[1]})
		}
		for _, notice := range m.status.Notices {
			content = append(content, line{warningLine, "! " + notice.Err.Error()})
		}
		return "Keys", content
	case len(m.rows) == 0:
		return "Ready", m.welcome()
	case m.pane == paneYAML:
		// Only the lines in view are prepared, since there may be a hundred thousand.
		m.scroll = max(0, min(m.scroll, len(m.yaml)-height/2))
		for _, text := range m.yaml[m.scroll:min(len(m.yaml), m.scroll+height)] {
			content = append(content, line{yamlLine, text})
		}
		return "Combined YAML", content
	case r != nil:
		return "Why: " + string(r.Fixes[0].Cause), m.detail(r)
	}
	return "Detail", nil
}

func (m *model) welcome() []line {
	heading := "Paste an error, a log or a whole bug report."
	if !m.status.Done {
		heading = "No denial so far. Still reading; you can also paste an error."
	} else if m.status.Sources > 0 {
		heading = "No denial in " + counted(int(m.status.Lines), "line") + ". You can paste an error."
	}
	return []line{
		{}, {headingLine, "  " + heading}, {},
		{dimLine, `  Such as:  pods is forbidden: User "…" cannot list resource "pods" …`}, {},
		{dimLine, "  Or pipe one in:  kubectl logs deploy/NAME | rbactriage"},
	}
}

func (m *model) bottomLine() (string, *tea.Cursor) {
	switch d := m.dialog; {
	case d != nil && d.input != nil:
		width := ansi.StringWidth(d.question)
		d.input.SetWidth(m.width - width - 1)
		return m.theme.bold.Render(d.question) + d.input.View(), tea.NewCursor(min(m.width-1, width+d.input.Position()), m.height-1)
	case d != nil:
		// The end of a question holds its keys, so a long one loses its start.
		question := safe.Line(d.question)
		return m.theme.warning.Bold(true).Render(ansi.TruncateLeft(question, ansi.StringWidth(question)-m.width+1, "…")), nil
	case m.message != "":
		return m.theme.bold.Render(fit(safe.Line(m.message), m.width)), nil
	}
	hints := [][2]string{{"tab", "YAML"}, {"space", "skip"}, {"/", "filter"}, {"y", "copy"}, {"w", "write"}, {"a", "apply"}, {"?", "help"}, {"q", "quit"}}
	if len(m.rows) == 0 {
		hints = hints[len(hints)-2:]
	} else if m.pane == paneYAML {
		hints[0][1] = "detail"
	}
	var out strings.Builder
	for _, hint := range hints {
		out.WriteString(m.theme.field.Render(hint[0]) + " " + m.theme.dim.Render(hint[1]) + "  ")
	}
	return ansi.Truncate(out.String(), m.width, ""), nil
}
