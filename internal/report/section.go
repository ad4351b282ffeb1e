package report

import (
	"strings"

	"github.com/rbactriage/rbactriage/internal/safe"
	"github.com/rbactriage/rbactriage/suggest"
)

// section is a recommended fix, with the alternatives that no earlier section has shown.
type section struct {
	fix          *suggest.Fix
	alternatives []*suggest.Fix
	// objects are the fix's, less those that an earlier section printed.
	objects []suggest.Object
}

func sections(plan suggest.Plan) []section {
	alternatives := map[string][]*suggest.Fix{}
	for i := range plan.Fixes {
		if fix := &plan.Fixes[i]; !fix.Recommended {
			for _, id := range fix.Findings {
				alternatives[id] = append(alternatives[id], fix)
			}
		}
	}
	var all []section
	shown, printed := map[*suggest.Fix]bool{}, map[string]bool{}
	for i := range plan.Fixes {
		s := section{fix: &plan.Fixes[i]}
		if !s.fix.Recommended {
			continue
		}
		for _, id := range s.fix.Findings {
			for _, other := range alternatives[id] {
				if !shown[other] {
					shown[other] = true
					s.alternatives = append(s.alternatives, other)
				}
			}
		}
		for _, object := range s.fix.Objects {
			if !printed[object.String()] {
				printed[object.String()] = true
				s.objects = append(s.objects, object)
			}
		}
		all = append(all, s)
	}
	return all
}

// comment writes the section's explanation and alternatives behind a comment mark.
func (s section) comment(out *strings.Builder, mark string) {
	for _, line := range Explain(s.fix) {
		wrap(out, mark, line)
	}
	for _, other := range s.alternatives {
		// A user who switched fixes in the TUI has no use for the one they turned down.
		if other.Rank < s.fix.Rank {
			continue
		}
		words := []string{"Alternative:", other.Headline}
		if other.Risk == suggest.RiskCritical {
			words[0] = "Alternative (critical):"
		}
		wrap(out, mark, safe.Line(strings.Join(append(words, other.Steps...), " ")))
	}
}

// commandStart is how a command begins after the words that introduce it.
const commandStart = ": kubectl "

// wrap folds a line at spaces. A command gets a line of its own, and stays whole to be copied.
func wrap(out *strings.Builder, mark, line string) {
	const width = 100
	indent := ""
	for !strings.HasPrefix(line, "kubectl ") {
		cut := foldAt(line, width-len(mark)-len(indent))
		if cut <= 1 {
			break
		}
		out.WriteString(mark + indent + line[:cut] + "\n")
		line, indent = line[cut+1:], "  "
	}
	out.WriteString(mark + indent + line + "\n")
}

// foldAt returns the space at which a line should end, or -1 if it fits or has none.
func foldAt(line string, room int) int {
	if len(line) <= room {
		return -1
	}
	if colon := strings.Index(line, commandStart); colon >= 0 && colon <= room {
		return colon + 1
	}
	return strings.LastIndexByte(line[:room], ' ')
}
