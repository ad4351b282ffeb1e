package parser

import (
	"strings"

	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// ParseEvent returns the denials in an Event's message, which is one record however many lines it has.
// about is the Event's involved object, of which the group, kind, namespace and name are used.
// A denial takes the namespace or owner that its message lacks from it, and lists that as an assumption.
func ParseEvent(message string, about Object) []Denial {
	var denials []Denial
	scanner := NewScanner(func(d Denial) { denials = append(denials, d) })
	scanner.reader.context.eventObject = Object{Group: about.Group, Kind: about.Kind, Namespace: about.Namespace, Name: about.Name}
	// The message is read as the error at the end of a log line: "unknown (get pods)" counts only after a colon.
	record := "(event): " + strings.ReplaceAll(message, "\n", string(logtext.EscapedBreak))
	_, _ = scanner.Write([]byte(record)) // Write never fails.
	_ = scanner.Close()                  // Close only reports limits, and what was read still stands.
	return denials
}
