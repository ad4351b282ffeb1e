package frame

import (
	"bytes"

	"github.com/rbactriage/rbactriage/parser/internal/jsontext"
)

// cutBetweenRecords finds where the start of a very long export can be cut with nothing lost, or returns 0.
// opening is the envelope around that place, which makes the rest an export again:
//
//	{"took":1,"hits":[{A},{B},{C…    ->    {"took":1,"hits":[{A},{B},    and    {"hits":[{C…
func cutBetweenRecords(line []byte) (cut int, opening []byte) {
	if fields := tabJoined(line); fields != nil {
		return len(line) - len(fields[len(fields)-1]), nil
	}
	if !opensJSON(line) {
		return 0, nil
	}
	if last := lastInRun(line); last > 0 {
		return last, nil
	}
	for range maxEnvelopes {
		container := line[cut:]
		key, start, isFirst := lastChild(container)
		if start == 0 {
			return 0, nil
		}
		cut += start
		if container[0] == '{' {
			opening = append(opening, appendMember([]byte{'{'}, key, nil)...)
			continue
		}
		opening = append(opening, '[')
		if !isFirst {
			return cut, opening
		}
	}
	return 0, nil
}

// lastInRun returns the start of the last of the JSON values that follow one another on a line.
func lastInRun(line []byte) (start int) {
	for {
		rest := line[start+len(valueAt(line, start)):]
		rest = bytes.TrimLeft(rest, " ,")
		if !opensJSON(rest) {
			return start
		}
		start = len(line) - len(rest)
	}
}

// lastChild locates the last member or element of an envelope that is cut off. start is 0 for any other value.
func lastChild(container []byte) (key []byte, start int, isFirst bool) {
	if !opensJSON(container) {
		return nil, 0, false
	}
	if _, isEntry := asAuditEntry(container); isEntry {
		return nil, 0, false
	}
	jsontext.Walk(container, 0, func(childKey []byte, childStart int) int {
		key, start, isFirst = childKey, childStart, start == 0
		return jsontext.End(container, childStart)
	})
	return key, start, isFirst
}
