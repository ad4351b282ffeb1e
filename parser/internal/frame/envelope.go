package frame

import (
	"bytes"
	"encoding/json"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// An envelope is the form in which a runtime or journald stores one physical line:
//
//	2026-03-12T09:00:00.123456789Z stderr F TEXT     CRI; P for F marks a partial line
//	{"log":"TEXT\n","stream":"stderr"}               Docker; a partial line has no \n
//	{"MESSAGE":[84,69,88,84]}                        journald, for text with control characters

const dockerOpening = `{"log":"`

// textStart returns a CRI or Docker line from where its text begins, without decoding it.
func textStart(raw []byte) []byte {
	if ascii.HasPrefix(raw, dockerOpening) {
		return raw[len(dockerOpening):]
	}
	return raw[criHeaderLen(raw):]
}

// isPartial decodes a Docker line only if it does not plainly end in a newline.
func isPartial(raw []byte) bool {
	if ascii.HasPrefix(raw, dockerOpening) {
		text, _, found := bytes.Cut(raw, []byte(`\n","stream":"`))
		if found && !ascii.HasSuffix(text, `\`) {
			return false
		}
	}
	_, partial := openEnvelope(raw)
	return partial
}

// openEnvelope takes a physical line out of its envelope, if it has one. A partial line goes on in the next.
func openEnvelope(raw []byte) (payload []byte, partial bool) {
	raw = bytes.TrimSuffix(raw, []byte{'\r'})
	if header := criHeaderLen(raw); header > 0 {
		return raw[header:], raw[header-2] == 'P'
	}
	switch {
	case !ascii.HasPrefix(raw, "{"):
		return raw, false
	case ascii.HasPrefix(raw, dockerOpening):
		return openDocker(raw)
	case bytes.Contains(raw, []byte(`MESSAGE"`)): // A search that begins with a quote is slow in JSON.
		return openJournald(raw), false
	}
	return raw, false
}

// criHeaderLen measures "TIME stdout F ". It returns 0 for any other line.
func criHeaderLen(raw []byte) int {
	const longestTime, tagsLen = 36, len(" stdout F ")
	if !logtext.StartsWithDate(raw) {
		return 0
	}
	timeLen := bytes.IndexByte(raw[:min(len(raw), longestTime)], ' ')
	if timeLen < 0 || len(raw) < timeLen+tagsLen {
		return 0
	}
	tags := raw[timeLen : timeLen+tagsLen]
	namesStream := ascii.HasPrefix(tags, " stdout ") || ascii.HasPrefix(tags, " stderr ")
	if !namesStream || !ascii.HasSuffix(tags, " ") {
		return 0
	}
	return timeLen + tagsLen
}

func openDocker(raw []byte) (payload []byte, partial bool) {
	var entry struct{ Log, Stream string }
	err := json.Unmarshal(raw, &entry)
	if err != nil || entry.Stream == "" {
		return raw, false
	}
	payload, whole := bytes.CutSuffix([]byte(entry.Log), newline)
	return onOneLine(payload), !whole
}

func openJournald(raw []byte) []byte {
	var entry struct {
		// As []byte, it would also accept a string and decode that as base64.
		Message []uint16 `json:"MESSAGE"`
	}
	err := json.Unmarshal(raw, &entry)
	if err != nil || len(entry.Message) == 0 {
		return raw
	}
	payload := make([]byte, len(entry.Message))
	for i, value := range entry.Message {
		payload[i] = byte(value)
	}
	return onOneLine(payload)
}

// onOneLine marks a payload's own newlines as escaped, so that they are not counted as lines of the input.
func onOneLine(payload []byte) []byte {
	return bytes.ReplaceAll(payload, newline, []byte{logtext.EscapedBreak})
}
