package source

import (
	"fmt"
	"strings"
	"testing"
)

func TestAuditEntriesReachTheSinkInOrder(t *testing.T) {
	var log strings.Builder
	count := 0
	for ; log.Len() < minPiecesFile; count++ {
		line := auditLine(count, "ResponseComplete", "allow", 200)
		log.WriteString(strings.Replace(line, "amy", "bob", 1) + line)
	}
	var sink transcript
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
