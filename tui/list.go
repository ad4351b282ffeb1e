package tui

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// listLines counts the lines that the first n visible rows take, with their subjects' headings.
func (m *model) listLines(n int) int {
	total := n
	for i := range n {
		if m.startsGroup(i) {
			total++
		}
	}
	return total
}

func (m *model) startsGroup(i int) bool {
	return i == 0 || m.visible[i].subject != m.visible[i-1].subject
}

// list draws the rows around the cursor. The top row always has its subject's heading above it.
func (m *model) list(width, height int) []string {
	const fixed = len("› ") - 2 + len(" COUNT") + len(" 00:00:00") + len(" critical") + len(" needs info")
	scopeWidth := min(20, max(11, width/7))
	requestWidth := width - fixed - scopeWidth - 1
	cells := func(request, scope, count, seen string) string {
		return fit(request, requestWidth) + " " + fit(scope, scopeWidth) + fmt.Sprintf(" %5s %-8s ", count, seen)
	}
	rows := []string{m.theme.dim.Render("  " + cells("REQUEST", "SCOPE", "COUNT", "SEEN") + "RISK     STATE")}
	if len(m.visible) == 0 {
		return append(rows, "  Nothing matches the filter. Press esc to clear it.")
	}
	m.keepCursorIn(height - 1)
	for i := m.listTop; i < len(m.visible) && len(rows) < height; i++ {
		r := m.visible[i]
		if i == m.listTop || m.startsGroup(i) {
			rows = append(rows, m.theme.bold.Render(fit(r.subject, width)))
		}
		text, risk, state := cells(r.request, r.scope, shortCount(r.tally.Count), r.tally.LastSeen.Format("15:04:05")), fit(string(r.Risk), 9), fit(string(r.State), 10)
		if i == m.cursor {
			rows = append(rows, m.theme.selected.Render("› "+text+risk+state))
		} else {
			rows = append(rows, "  "+text+m.theme.forRisk(r.Risk).Render(risk)+m.theme.forState(r.State).Render(state))
		}
	}
	return rows
}

func (m *model) keepCursorIn(height int) {
	// topFor is the highest row from which the list still reaches the given one.
	topFor := func(last int) int {
		top, used := last, 2
		for ; top > 0; top-- {
			used++
			if m.startsGroup(top) {
				used++
			}
			if used > height {
				break
			}
		}
		return top
	}
	m.listTop = max(min(m.listTop, m.cursor, topFor(len(m.visible)-1)), topFor(m.cursor))
}

// fit pads or cuts text to a width.
func fit(text string, width int) string {
	text = ansi.Truncate(text, max(0, width), "…")
	return text + strings.Repeat(" ", max(0, width-ansi.StringWidth(text)))
}

func shortCount(n int) string {
	switch {
	case n >= 10_000_000:
		return strconv.Itoa(n/1_000_000) + "M"
	case n >= 100_000:
		return strconv.Itoa(n/1000) + "k"
	}
	return strconv.Itoa(n)
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return shortCount(n) + " " + noun
}
