package triage

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rbactriage/rbactriage/internal/source"
	"github.com/rbactriage/rbactriage/suggest"
)

func TestATrickleOfFindingsIsPlannedOnceEach(t *testing.T) {
	const findings = 200
	for _, accounts := range []int{1, findings} {
		s := sessionWith(listing("pods", "web")+podsInShop, suggest.Facts{})
		tracker := s.Track()
		tracker.replan()
		planned := 0
		for i := range findings {
			line := listing(fmt.Sprintf("kind%ds", i), "")
			source.Text(s.Input, "log", strings.Replace(line, op, fmt.Sprint(op, i%accounts), 1))
			planned += len(tracker.replan().findings)
		}
		if planned != findings {
			t.Errorf("%d accounts: %d findings were planned %d times", accounts, findings, planned)
		}
	}
}
