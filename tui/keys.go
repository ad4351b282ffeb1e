package tui

import tea "charm.land/bubbletea/v2"

var help = [][2]string{
	{"↑ ↓  j k", "move; g and G go to the first and last"},
	{"← →  h l", "switch this finding to another fix"},
	{"space  x", "leave this finding out, or take it back"},
	{"n  s  o", "type its namespaces, subject or owner"},
	{"!", "allow its critical grant, or withhold it again"},
	{"tab", "show the combined YAML, or the detail"},
	{"PgUp PgDn  J K", "scroll"},
	{"/", "filter the list; esc clears"},
	{"y", "copy the YAML"},
	{"w", "write the YAML to a file"},
	{"a", "apply the YAML, after showing the context and objects"},
	{"q", "quit and print the YAML"},
	{"ctrl+c", "quit and print nothing"},
	{"paste", "at any time: add an error, a log or a whole bug report"},
}

// command acts on one key that was typed, not pasted.
func (m *model) command(key tea.KeyPressMsg) tea.Cmd {
	if m.scrollBy(key.String()) {
		return nil
	}
	if m.dialog != nil {
		return m.answer(key)
	}
	m.message = ""
	switch key.String() {
	case "q":
		return tea.Quit
	case "ctrl+z":
		return tea.Suspend
	case "ctrl+l":
		return tea.ClearScreen
	case "down", "j":
		m.moveTo(m.cursor + 1)
	case "up", "k":
		m.moveTo(m.cursor - 1)
	case "g", "home":
		m.moveTo(0)
	case "G", "end":
		m.moveTo(len(m.visible))
	case "tab", "enter":
		m.toggle(paneYAML)
	case "?":
		m.toggle(paneHelp)
	case "esc":
		m.filter = ""
		m.show(paneDetail)
		m.refilter()
	case "/":
		m.askFilter()
	case "y":
		return m.copyYAML()
	case "w":
		m.askFile()
	case "a":
		return m.beginApply()
	default:
		if r := m.current(); r != nil {
			m.choose(r, key.String())
		}
	}
	return nil
}

func (m *model) toggle(p pane) {
	if m.pane == p {
		p = paneDetail
	}
	m.show(p)
}

func (m *model) scrollBy(key string) bool {
	page := max(1, m.layout().paneHeight-2)
	steps := map[string]int{"pgdown": page, "pgup": -page}
	if m.dialog == nil || m.dialog.input == nil {
		steps["J"], steps["K"], steps["ctrl+d"], steps["ctrl+u"] = 1, -1, page/2, -page/2
	}
	if m.dialog != nil && m.dialog.body != nil {
		steps["j"], steps["down"], steps["k"], steps["up"] = 1, 1, -1, -1
	}
	step, ok := steps[key]
	m.scroll = max(0, m.scroll+step)
	return ok
}
