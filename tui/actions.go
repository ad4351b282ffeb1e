package tui

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/rbactriage/rbactriage/internal/cluster"
	"github.com/rbactriage/rbactriage/internal/report"
	"github.com/rbactriage/rbactriage/internal/triage"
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

// connected says whether the cluster is ready to be applied to.
type connected struct {
	client *cluster.Client
	err    error
}

// applied is the outcome of applying.
type applied struct {
	triage.Applied
	client *cluster.Client
	err    error
}

// logIn is a credential plugin's turn at the terminal. It has its own way to the streams.
type logIn func() error

func (l logIn) Run() error        { return l() }
func (logIn) SetStdin(io.Reader)  {}
func (logIn) SetStdout(io.Writer) {}
func (logIn) SetStderr(io.Writer) {}

// loggedIn is the outcome of that turn.
type loggedIn connected

func (m *model) beginApply() tea.Cmd {
	if len(m.Session.Plan().Objects()) == 0 {
		m.message = "There is nothing to apply."
		return nil
	}
	client, err := m.Connect()
	if err != nil || client.Plugin() == "" {
		return m.findVetoes(loggedIn{client, err})
	}
	return tea.Exec(logIn(func() error { return client.LogIn(m.ctx) }), func(err error) tea.Msg { return loggedIn{client, err} })
}

func (m *model) findVetoes(l loggedIn) tea.Cmd {
	if l.err != nil {
		m.askApply(connected(l))
		return nil
	}
	m.message = "Asking " + l.client.String() + "…"
	return func() tea.Msg { return connected{l.client, m.Session.Cluster.FindVetoes(m.ctx, l.client)} }
}

func (m *model) askApply(c connected) {
	plan, client := m.Session.Plan(), c.client
	objects := plan.Objects()
	switch {
	case c.err != nil:
		m.message = "Cannot apply: " + c.err.Error()
		return
	case len(objects) == 0:
		m.message = "There is nothing to apply."
		return
	case m.dialog != nil: // A y that was meant for another question must not apply.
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
			done, err := m.Session.Apply(m.ctx, client, plan)
			return applied{done, client, err}
		}
	})
}

func (m *model) showOutcome(a applied) {
	if a.err == nil && !a.Grants.HaveFailed() {
		m.message = "Applied; " + a.Closing() + "."
		return
	}
	problem := a.Closing()
	if a.err != nil {
		problem = strings.ReplaceAll(a.err.Error(), "\n", " ")
	}
	body := []line{{criticalLine, problem}, {}, {proseLine, "Cluster: " + a.client.String()}}
	for _, text := range a.Lines() {
		body = append(body, line{proseLine, text})
	}
	m.dialog, m.scroll, m.message = &dialog{title: "Apply failed", body: body, question: "Press any key."}, 0, ""
}
