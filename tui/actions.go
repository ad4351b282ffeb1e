package tui

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/rbactriage/rbactriage/internal/report"
)

// chosenYAML plans afresh, since the last snapshot may be older than the last key.
func (m *model) chosenYAML() (string, bool) {
	text := report.YAML(m.Session.Plan())
	if text == "" {
		m.message = "There is no YAML yet."
	}
	return text, text != ""
}

func (m *model) copyYAML() tea.Cmd {
	text, ok := m.chosenYAML()
	if !ok {
		return nil
	}
	m.message = "Copied " + counted(strings.Count(text, "\n"), "line") + " to the terminal's clipboard."
	return tea.SetClipboard(text)
}

func (m *model) askFile() {
	const defaultName = "rbac-fix.yaml"
	text, ok := m.chosenYAML()
	if !ok {
		return
	}
	m.prompt("Write to ("+defaultName+"): ", "", func(path string) tea.Cmd {
		if path = strings.TrimSpace(path); path == "" {
			path = defaultName
		}
		if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
			path = filepath.Join(home, path[2:])
		}
		if err := m.write(path, text, os.O_EXCL); errors.Is(err, fs.ErrExist) {
			m.confirm("", nil, path+" exists. Overwrite it?", func() tea.Cmd {
				_ = m.write(path, text, os.O_TRUNC) // The message line has the outcome.
				return nil
			})
		}
		return nil
	})
}

func (m *model) write(path, text string, mode int) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o644)
	if err == nil {
		_, err = file.WriteString(text)
		err = errors.Join(err, file.Close())
	}
	m.message = "Wrote " + path + "."
	if err != nil {
		m.message = "Not written: " + err.Error()
	}
	return err
}

// applied is the outcome of applying.
type applied struct {
	report []string
	err    error
}

func (m *model) askApply() {
	plan := m.Session.Plan()
	objects := plan.Objects()
	if len(objects) == 0 {
		m.message = "There is nothing to apply."
		return
	}
	client, err := m.Connect()
	if err != nil {
		m.message = "Cannot apply: " + err.Error()
		return
	}
	body := []line{{headingLine, "Cluster: " + client.String()}}
	for i := range plan.Fixes {
		if fix := &plan.Fixes[i]; fix.Recommended && len(fix.Objects) > 0 {
			body = append(body, cautionLines(fix)...)
		}
	}
	for _, object := range objects {
		body = append(body, line{proseLine, "+ " + object.String()})
	}
	body = slices.Concat(body, []line{{}}, yamlLines(objects))
	m.confirm("Apply", body, fmt.Sprintf("Create %s in context %s?", counted(len(objects), "object"), client.Context), func() tea.Cmd {
		m.message = "Applying…"
		return func() tea.Msg {
			lines, err := m.Session.Cluster.Apply(m.ctx, client, plan)
			return applied{append([]string{"Cluster: " + client.String()}, lines...), err}
		}
	})
}

func (m *model) showOutcome(a applied) {
	if a.err == nil {
		m.message = "Applied; " + a.report[len(a.report)-1] + "."
		return
	}
	body := []line{{criticalLine, strings.ReplaceAll(a.err.Error(), "\n", " ")}, {}}
	for _, text := range a.report {
		body = append(body, line{proseLine, text})
	}
	m.dialog, m.scroll, m.message = &dialog{title: "Apply failed", body: body, question: "Press any key."}, 0, ""
}
