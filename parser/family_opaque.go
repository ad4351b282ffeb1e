package parser

import (
	"strings"

	"github.com/rbactriage/rbactriage/internal/builtin"
	"github.com/rbactriage/rbactriage/parser/internal/ascii"
	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// A 403 whose body the client did not decode. The brackets hold the HTTP method, not the verb.
//
//	Failed to watch *v1.Pod: unknown (get pods)
//	the server does not allow access to the requested resource (get endpoints)
var opaqueFamily = family{
	kind: KindOpaque,
	clues: []string{
		"unknown (get", "unknown (post", "unknown (put", "unknown (patch", "unknown (delete", ": unknown\n", ": unknown\r", `: unknown"`, `: unknown\`,
		"the server does not allow access",
	},
	openings: []string{"unknown", "the server does not allow access to the requested resource"},
	read:     readOpaque,
}

var verbOfMethod = map[string]string{"get": "get", "post": "create", "put": "update", "patch": "patch", "delete": "delete"}

func readOpaque(r *reading) bool {
	if !r.Literal("unknown") {
		r.Literal("the server does not allow access to the requested resource")
		if !r.bracketedRequest() {
			r.lack(PartRequest)
		}
	} else if !ascii.OneOf(r.At(r.SkipSpaceBack(r.opening)-1), ":\"=\f") || !r.bracketedRequest() && !r.watchedType() {
		return false
	}
	before := strings.ToLower(logtext.Spaced(r.Plain[max(0, r.opening-300):r.opening]))
	before = before[max(0, strings.LastIndex(before, "(get ")):]
	switch list, watch := strings.LastIndex(before, "failed to list"), strings.LastIndex(before, "failed to watch"); {
	case r.Verb != "get":
	case watch > list:
		r.Verb = "watch"
	case list >= 0 || r.Name == "":
		r.Verb = "list"
	}
	return true
}

// watchedType reads a reflector's "Failed to watch *v1.Pod: unknown", which names only the Go type.
func (r *reading) watchedType() bool {
	m := submatch(reflectorType, r.Plain[max(0, r.opening-logtext.ShortProse):r.opening], "Failed to watch")
	if m == nil || r.Plain[r.Pos-1] != 'n' || !ascii.OneOf(r.At(r.Pos), "\"\n\r\f") {
		return false
	}
	if kinds := builtin.Named(m[1]); len(kinds) > 0 {
		r.Group, r.Resource = kinds[0].Group, kinds[0].Resource
		r.assume(TopicGoType, m[1])
	} else {
		r.lack(PartRequest)
	}
	r.Verb = "get"
	return true
}

var reflectorType = pattern(`Failed to watch \*\w+\.(\w+): $`)

// bracketedRequest reads "(METHOD RESOURCE[.GROUP] [NAME])".
func (r *reading) bracketedRequest() bool {
	if !r.Literal("(") {
		return false
	}
	for method, verb := range verbOfMethod {
		if r.Literal(method + " ") {
			r.Verb = verb
		}
	}
	var resource string
	if r.Verb == "" || !r.Value(&resource, ")") && (!r.LastValue(&resource) || !r.Value(&r.Name, ")")) {
		return false
	}
	r.setDottedResource(resource)
	return resource != "" && ascii.IsLower(resource[0])
}
