package tui

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/rbactriage/rbactriage/internal/report"
)

// export is what y and w take.
type export struct{ noun, file, text string }

// takesPatch is true with --rbac, unless the user is looking at the YAML.
func (m *model) takesPatch() bool { return m.Session.HasManifests() && m.pane != paneYAML }

// withExport plans afresh, since the last snapshot may be older than the last key.
func (m *model) withExport(use func(export) tea.Cmd) tea.Cmd {
	if m.takesPatch() {
		return m.withPatch(func(patch report.Patch) tea.Cmd {
			if patch.Diff == "" || patch.Err != nil {
				m.show(panePatch)
				m.message = "There is no patch to take. Press tab for the YAML, then this key again."
				return nil
			}
			return use(export{"the patch", "rbac-fix.patch", patch.Diff})
		})
	}
	text := m.Session.Result().YAML()
	if text == "" {
		m.message = "There is no YAML yet."
		return nil
	}
	return use(export{"the YAML", "rbac-fix.yaml", text})
}

func (m *model) copyExport(e export) tea.Cmd {
	m.message = "Copied " + e.noun + " (" + counted(strings.Count(e.text, "\n"), "line") + ") to the terminal's clipboard."
	return tea.SetClipboard(e.text)
}

func (m *model) askFile(e export) tea.Cmd {
	m.prompt("Write "+e.noun+" to ("+e.file+"): ", "", func(typed string) tea.Cmd {
		path := withHome(cmp.Or(strings.TrimSpace(typed), e.file))
		err := m.write(path, e.text, os.O_EXCL)
		if errors.Is(err, fs.ErrExist) {
			m.confirm("", nil, path+" exists. Overwrite it?", func() tea.Cmd {
				_ = m.write(path, e.text, os.O_TRUNC) // The message line has the outcome.
				return nil
			})
		}
		return nil
	})
	return nil
}

func withHome(path string) string {
	home, err := os.UserHomeDir()
	if rest, isInHome := strings.CutPrefix(path, "~/"); isInHome && err == nil {
		return filepath.Join(home, rest)
	}
	return path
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
