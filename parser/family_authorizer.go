package parser

import (
	"slices"
	"strings"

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
	quoted := r.SeesQuote()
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
	isTodays := r.request()
	if !isTodays {
		if !r.oldRequest(quoted) {
			return r.cutOff(PartRequest, PartScope)
		}
		if !quoted && r.couldBeProse() {
			return false
		}
	}
	r.sealed = r.Pos
	r.takeName(isTodays)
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
	// This is the rest of an interrupted message, and not a quotation that leaves the name open.
	if r.nameStandsAbove() {
		r.lack(PartRequest)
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
func (r *reading) takeName(isTodays bool) {
	if r.Path != "" {
		r.takePathPrefix()
		return
	}
	known := dotted(r.Resource, r.Group)
	p := prefixBefore(r.Text, r.opening, known)
	sameResource := p.resource == r.Resource
	// After a break, only the right resource shows that a quoted word is the name.
	hasName := p.name != "" && !p.wrapped && !p.namesAnotherKind(r.Resource)
	if p.found && (sameResource || hasName) {
		r.start, r.Name = p.start, p.name
		if r.prefixHasLostName(&p) {
			r.lack(PartName)
		}
		if sameResource && r.Lacks(PartRequest) {
			r.Group = p.group
			r.regain(PartRequest)
		}
		return
	}
	r.start = p.start
	if r.Name != "" || r.takeNameFromRequestNote(known) {
		return
	}
	if r.isAboutOneObject() || r.mayHaveLostName(&p, isTodays) {
		r.lack(PartName)
	}
}

// prefixHasLostName recognises a prefix without the name that its verb always has, or that stands above it.
// The first is also how people abridge a message, so it counts only where every name is far worse than one.
func (r *reading) prefixHasLostName(p *prefix) bool {
	if p.name != "" {
		return false
	}
	if p.wrapped && r.nameStandsAbove() {
		return true
	}
	alwaysHasName := slices.Contains([]string{"get", "update", "patch", "delete"}, r.Verb)
	return alwaysHasName && r.staysPinned()
}

var requestNote = pattern(`^\.? \((?:get|post|put|patch|delete) ([a-z0-9.-]+)(?: ([^\s()]+))?\)`)

// takeNameFromRequestNote reads what client-go adds to the oldest wording, which has no prefix:
//
//	User "u" cannot get configmaps in the namespace "n". (get configmaps settings)
func (r *reading) takeNameFromRequestNote(objectType string) bool {
	m := requestNote().FindStringSubmatch(r.Plain[r.Pos:r.LineEnd(r.Pos)])
	if m == nil || m[1] != objectType {
		return false
	}
	r.Name = strings.Clone(m[2])
	return r.Name != "" || !r.isAboutOneObject()
}

// mayHaveLostName is for list, watch and create, which seldom name an object, under a prefix that is absent or damaged.
func (r *reading) mayHaveLostName(p *prefix, isTodays bool) bool {
	if p.isTailOf(dotted(r.Resource, r.Group)) {
		return false
	}
	if p.nameIsLost || p.name != "" || r.nameStandsAbove() {
		return true
	}
	// Pastes often start at "User", so the mere lack of a prefix counts only where every name is far worse than one.
	hadPrefix := isTodays || !hasOpenShift3Scope(r.Plain[r.opening:r.Pos])
	return hadPrefix && r.staysPinned()
}

// nameStandsAbove recognises a prefix with a name, which a foreign line has parted from the rest of its message:
//
//	configmaps "app" is forb
//	retrying in 5s
//	idden: User "u" cannot list resource "configmaps"
func (r *reading) nameStandsAbove() bool {
	const lines = 3
	lineStart := r.LinesStart(r.opening, 1)
	above := r.Plain[r.LinesStart(lineStart, lines):lineStart]
	_, rest, found := strings.Cut(above, dotted(r.Resource, r.Group)+` "`)
	// With a request after it, the prefix is an earlier message's.
	return found && !strings.Contains(rest, "cannot ")
}

func hasOpenShift3Scope(request string) bool {
	return containsAny(request, " in project ", " in the cluster")
}

// NeverHadName reports whether the denial is in OpenShift 3's wording, which did not say
// what object was asked for. [PartName] is then missing from the whole message too.
func (d *Denial) NeverHadName() bool {
	request, hasNoPrefix := strings.CutPrefix(d.Message, `User "`+d.User+`"`)
	return hasNoPrefix && hasOpenShift3Scope(request) && !strings.Contains(request, "API group")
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
