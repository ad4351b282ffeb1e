package parser

import (
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// The authorizer's denial, in each wording that it has had:
//
//	User "u" cannot get resource "pods/log" in API group "" in the namespace "n"
//	User "u" cannot get path "/metrics"
//	User "u" cannot get deployments.apps/scale at the cluster scope    before 1.12
//	User "u" cannot list all pods in the cluster                       OpenShift 3
var authorizerFamily = family{
	kind: KindRBAC,
	clues: []string{
		"is forbidden: User", "in API group", "API group", "at the cluster scope", "cannot get", "cannot list", "cannot watch",
		"cannot create", "cannot update", "cannot patch", "cannot delete", "cannot impersonate",
		"cannot proxy", "cannot post", "in project ",
	},
	openings: []string{"User", "user"},
	phrases:  authorizerPhrases,
	read:     readAuthorizer,
}

// The same, quoted from the middle.
var authorizerFragmentFamily = family{
	kind:     KindRBAC,
	clues:    []string{"in API group"},
	openings: []string{"cannot"},
	read:     readAuthorizerFragment,
}

func readAuthorizer(r *reading) bool {
	r.Literal("User", "user")
	quoted := ascii.OneOf(r.At(r.SkipSpace(r.Pos)), logtext.QuoteMarks)
	hasUser := r.Value(&r.User, "cannot")
	if !hasUser || r.User == "" && !quoted {
		// In lower case, the word alone is too common to show that a denial was cut off.
		if r.Plain[r.opening] != 'U' {
			return false
		}
		return r.cutOff(PartUser, PartRequest, PartScope)
	}
	r.User = undoServerEntities(r.User)
	if r.CrossedBreak && !strings.HasPrefix(r.User, "system:") {
		r.assume(TopicUserName, "")
	}
	if !r.request() {
		if !r.oldRequest() {
			return r.cutOff(PartRequest, PartScope)
		}
		if !quoted && r.couldBeProse() {
			return false
		}
	}
	r.sealed = r.Pos
	r.takeName()
	if len(r.Missing) == 0 || r.Lacks(PartName) {
		r.takeSuffix()
	}
	return true
}

func readAuthorizerFragment(r *reading) bool {
	r.lack(PartUser, PartName)
	r.Literal("cannot")
	if !r.resourceRequest() {
		return false
	}
	// A fragment that is cut off at both ends says too little.
	if r.Lacks(PartRequest) || r.Lacks(PartScope) {
		return false
	}
	r.sealed = r.Pos
	return true
}

// couldBeProse reports whether nothing ties the old wording to Kubernetes, as in "the user bob cannot list pods in the cluster".
func (r *reading) couldBeProse() bool {
	return !strings.HasPrefix(r.User, "system:") && !prefixBefore(r.Text, r.opening, "").found
}

// cutOff keeps a message that ends too early, if its prefix shows that it was one.
func (r *reading) cutOff(parts ...Part) bool {
	const quotedBytes = 40
	r.lack(parts...)
	if r.Sees("grant") {
		return false // "cannot grant extra privileges" is an escalation.
	}
	hasPrefix := r.takePrefix()
	if !hasPrefix || r.Resource == "" {
		return false
	}
	r.Pos = min(r.LineEnd(r.Pos), r.Pos+quotedBytes)
	return true
}

// takeName reads the object's name, which only the prefix has.
func (r *reading) takeName() {
	if r.Path != "" {
		r.takePathPrefix()
		return
	}
	known := r.Resource
	if r.Group != "" {
		known += "." + r.Group
	}
	p := prefixBefore(r.Text, r.opening, known)
	sameResource := p.resource == r.Resource
	switch {
	case p.found && (sameResource || p.name != ""):
		r.start, r.Name = p.start, p.name
		if sameResource && r.Lacks(PartRequest) {
			r.Group = p.group
			r.regain(PartRequest)
		}
	case r.Name == "" && r.isAboutOneObject():
		r.start = p.start
		r.lack(PartName)
	case p.found:
		r.start = p.start
	}
}

// takePathPrefix adds the bare "forbidden:" that comes before a denied path to the message.
func (r *reading) takePathPrefix() {
	if start := r.LiteralStart(r.SkipSpaceBack(r.opening), "forbidden:"); start >= 0 {
		r.start = start
	}
}

var collectionVerbs = []string{"list", "watch", "create", "deletecollection"}

func (d *Denial) isAboutOneObject() bool {
	return d.Subresource != "" || !slices.Contains(collectionVerbs, d.Verb)
}

// takeSuffix reads the reason that some authorizers add, after a colon that touches the message.
func (r *reading) takeSuffix() {
	if r.At(r.Pos) == ' ' {
		return
	}
	afterColon := r.Peek(":", ".:")
	if afterColon < 0 || !logtext.IsSpace(r.At(afterColon)) {
		return
	}
	r.Pos = afterColon
	r.takeReason()
}

var serverEntities = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">")

// undoServerEntities reverses, once, the escaping that the API server applies to a denial's values.
func undoServerEntities(value string) string {
	if strings.IndexByte(value, '&') < 0 {
		return value
	}
	return serverEntities.Replace(value)
}
