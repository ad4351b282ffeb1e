package parser

import (
	"bytes"
	"encoding/json"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// recordClues find records whose denial is not in any family's words: an audit
// entry without a message, and "forbidden" in journald's array of bytes.
var recordClues = []string{
	"Forbidden", `:"forbid"`, `: "forbid"`, `\"forbid\"`, `""forbid""`, "n: forbid",
	"102,111,114,98,105,100,100,101,110", "102, 111, 114, 98, 105, 100, 100, 101, 110",
}

func inContainerFormat(raw []byte) bool {
	return ascii.HasPrefix(raw, `{"log":"`) || criHeader(raw) > 0
}

// criHeader measures "TIME stdout F ".
func criHeader(raw []byte) int {
	const longestTime, tags = 36, len(" stdout F ")
	if !logtext.StartsWithDate(raw) {
		return 0
	}
	n := bytes.IndexByte(raw[:min(len(raw), longestTime)], ' ')
	if n < 0 || len(raw) < n+tags || !ascii.HasPrefix(raw[n:], " stdout ") && !ascii.HasPrefix(raw[n:], " stderr ") || raw[n+tags-1] != ' ' {
		return 0
	}
	return n + tags
}

// containerPayload takes a line out of the formats that runtimes and journald store it in.
// A partial line goes on in the next one.
func containerPayload(raw []byte) (payload []byte, partial bool) {
	raw = bytes.TrimSuffix(raw, []byte{'\r'})
	if n := criHeader(raw); n > 0 {
		return raw[n:], raw[n-2] == 'P'
	}
	if len(raw) == 0 || raw[0] != '{' {
		return raw, false
	}
	if ascii.HasPrefix(raw, `{"log":"`) {
		var entry struct{ Log, Stream string }
		if json.Unmarshal(raw, &entry) == nil && entry.Stream != "" {
			payload, whole := bytes.CutSuffix([]byte(entry.Log), newline)
			return bytes.ReplaceAll(payload, newline, []byte{logtext.EscapedBreak}), !whole
		}
	} else if bytes.Contains(raw, []byte(`"MESSAGE"`)) {
		var entry struct {
			Message []uint16 `json:"MESSAGE"`
		}
		if json.Unmarshal(raw, &entry) == nil && len(entry.Message) > 0 {
			for _, b := range entry.Message {
				payload = append(payload, byte(b))
			}
			return bytes.ReplaceAll(payload, newline, []byte{logtext.EscapedBreak}), false
		}
	}
	return raw, false
}
