package parser

import "github.com/rbactriage/rbactriage/parser/internal/logtext"

// isOwnHeader reports whether a later line's header names the writer of the message's first line.
// A record keeps to one writer only where the tags are of a known form, and stern's need not be:
//
//	shop op manager … permissions not currently held:
//	infra argo server {APIGroups:[""], Resources:["secrets"], Verbs:["get"]}
func (r *reading) isOwnHeader(header string) bool {
	firstLine := r.Plain[r.LineStart(r.start):r.LineEnd(r.start)]
	return logtext.SameSource(header, firstLine)
}
