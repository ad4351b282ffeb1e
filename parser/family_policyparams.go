package parser

import (
	"strings"

	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// Whoever writes an admission policy or its binding must be able to read its parameters. The server refuses these as invalid.
//
//	user &{NAME UID [GROUPS] map[]} must have "get" permission on all objects of the referenced paramKind (kind=ConfigMap, apiVersion=v1)
//	user &{…} does not have "get" permission on the object referenced by paramRef
//	user get does not have "&{…}" permission on the object referenced by paramRef    before 1.31
//	unable to get policy p to determine … and user &{…} does not have "get" permission for all groups, versions and resources
var policyParamsFamily = family{
	kind: KindPolicyParams,
	clues: []string{
		"paramKind: Forbidden", "paramRef: Forbidden", "paramKind (kind=", "by paramRef", "all groups, versions", "permission on all objects",
	},
	openings: []string{"user"},
	read:     readPolicyParams,
}

const (
	paramKindWords  = "permission on all objects of the referenced paramKind"
	paramRefWords   = "permission on the object referenced by paramRef"
	unresolvedWords = "permission for all groups, versions and resources"
)

func readPolicyParams(r *reading) bool {
	r.Literal("user")
	var isWhole bool
	switch {
	case r.Sees("&{", "&amp;{"):
		isWhole = r.userAndVerb()
	case r.Sees("get does not have", "list does not have"):
		isWhole = r.verbAndUser()
	default:
		return false
	}
	if isWhole {
		isWhole = r.paramsAskedFor()
	}
	r.sealed = r.Pos
	if isWhole {
		return true
	}
	r.lack(PartRequest)
	return r.Reason != "" || r.followsParamsField()
}

func (r *reading) userAndVerb() bool {
	if !r.userStruct() {
		return false
	}
	var groupsAndExtra string
	if !r.UpTo(&groupsAndExtra, "} must have", "} does not have") {
		return false
	}
	return r.paramsVerb()
}

func (r *reading) paramsVerb() bool {
	if r.Quoted(&r.Verb) {
		return true
	}
	return r.Word(&r.Verb, "permission")
}

func (r *reading) verbAndUser() bool {
	r.Value(&r.Verb, "does not have")
	r.Literal(`"`, "'")
	if !r.userStruct() {
		return false
	}
	var groupsAndExtra string
	return r.UpTo(&groupsAndExtra, `]}"`, "]}'", "]}")
}

// paramsAskedFor reads from the word "permission" on. The reason is those fixed words, which say which check this is.
func (r *reading) paramsAskedFor() bool {
	for _, words := range []string{paramKindWords, paramRefWords, unresolvedWords} {
		if r.Literal(words) {
			r.setReason(reasonText(words))
			return words != paramKindWords || r.paramKind()
		}
	}
	return false
}

func (r *reading) paramKind() bool {
	var kind, apiVersion string
	if !r.Literal("(kind=") {
		return false
	}
	if !r.Value(&kind, ", apiVersion=") {
		return false
	}
	if !r.Value(&apiVersion, ")") {
		return false
	}
	r.Params = Object{Group: groupOf(apiVersion), Kind: kind}
	return apiVersionOfKind().MatchString(apiVersion)
}

var apiVersionOfKind = pattern(`^v\d\w*$|./\w+$`)

func (r *reading) followsParamsField() bool {
	end := r.SkipSpaceBack(r.opening)
	return r.LiteralStart(end, "paramKind: Forbidden:") >= 0 || r.LiteralStart(end, "paramRef: Forbidden:") >= 0
}

// userStruct reads "&{NAME UID [", as Go prints the server's record of a user.
func (r *reading) userStruct() bool {
	if !r.Literal("&{", "&amp;{") {
		return false
	}
	start := r.Pos
	var skipped string
	if !r.UpTo(&skipped, "[") {
		r.lack(PartUser)
		return false
	}
	name, certain := nameBeforeUID(r.Plain[start : r.Pos-1])
	if certain {
		r.User = name
	} else {
		r.lack(PartUser)
	}
	return true
}

var trailingUUID = pattern(`^(.+?) ?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// nameBeforeUID splits "NAME UID ". The name may hold spaces, the UID may be empty, and a line break may stand for either space.
func nameBeforeUID(text string) (name string, certain bool) {
	words := strings.TrimRight(text, " \n\r")
	joined := logtext.Joined(words)
	uidIsEmpty := strings.HasSuffix(text, "  ")
	if uidIsEmpty {
		return joined, !logtext.HasBreak(words) || isSystemName(joined)
	}
	if m := trailingUUID().FindStringSubmatch(joined); m != nil && isSystemName(m[1]) {
		return m[1], true
	}
	if logtext.HasBreak(words) {
		return "", false
	}
	space := strings.LastIndexByte(words, ' ')
	if space < 0 {
		return words, true // Something squeezed the two spaces into one.
	}
	// Then "Amy Lee" would look like a name and a UID too.
	return words[:space], hasDigit(words[space:]) || isSystemName(words[:space])
}

func isSystemName(user string) bool {
	return strings.HasPrefix(user, "system:") && !strings.Contains(user, " ")
}

func readPolicyParamsDetail(reason reasonText) *Detail {
	switch {
	case reason.has(paramRefWords):
		return &Detail{Variant: VariantParamRef}
	case reason.has(unresolvedWords):
		return &Detail{Variant: VariantParamsUnresolved}
	default:
		return nil
	}
}
