package source

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rbactriage/rbactriage/parser"
)

// amysEntries is an [AuditSink] for one user.
type amysEntries struct {
	transcript
	entries []parser.AuditEntry
}

func (*amysEntries) AuditFilter() parser.AuditFilter {
	return parser.AuditFilter{Users: []string{"amy"}}
}

func (r *amysEntries) AuditEntry(entry parser.AuditEntry) {
	// Some entries of others come too, to show the time that the log covers.
	if entry.User == "amy" {
		r.entries = append(r.entries, entry)
	}
}

func TestAuditEntriesReachTheSinkInOrder(t *testing.T) {
	var log strings.Builder
	count := 0
	for ; log.Len() < minPiecesFile; count++ {
		line := auditLine(count, "ResponseComplete", "allow", 200)
		log.WriteString(strings.Replace(line, "amy", "bob", 1) + line)
	}
	var sink amysEntries
	Stream(t.Context(), &sink, "audit.log", openWith(t, log.String()))
	if len(sink.entries) != count {
		t.Fatalf("got %d entries, want %d", len(sink.entries), count)
	}
	for i, entry := range sink.entries {
		if entry.ID != fmt.Sprint("a", i) || entry.Line != 2*i+2 || entry.Source != "audit.log" {
			t.Fatalf("entry %d is %+v", i, entry)
		}
	}
}
