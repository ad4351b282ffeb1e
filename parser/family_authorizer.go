package parser

import (
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/internal/builtin"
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
	read:     readAuthorizer,
}

// The same, quoted from the middle.
var authorizerFragmentFamily = family{
	kind:     KindRBAC,
	clues:    []string{"in API group"},
	openings: []string{"cannot"},
	read: func(r *reading) bool {
		r.lack(PartUser, PartName)
		if !r.Literal("cannot") || !r.resourceRequest() || len(r.Missing) > 2 {
			return false
		}
		r.sealed = r.Pos
		return true
	},
}

var (
	clusterScopes   = []string{"at the cluster scope", "in the cluster", "at cluster scope"}
	namespaceScopes = []string{"in the namespace", "in project", "in namespace"}
	anyScope        = slices.Concat(clusterScopes, namespaceScopes)
	afterResource   = slices.Concat([]string{"in API group"}, anyScope)
)

func readAuthorizer(r *reading) bool {
	r.Literal("User", "user")
	quoted := ascii.OneOf(r.At(r.SkipSpace(r.Pos)), logtext.QuoteMarks)
	if !r.Value(&r.User, "cannot") || r.User == "" && !quoted {
		return r.Plain[r.opening] == 'U' && r.cutOff(PartUser, PartRequest, PartScope)
	}
	if r.User = undoServerEntities(r.User); r.CrossedBreak && !strings.HasPrefix(r.User, "system:") {
		r.assume(TopicUserName, "")
	}
	if !r.request() {
		if !r.oldRequest() {
			return r.cutOff(PartRequest, PartScope)
		}
		// Without quotes, the old wording could be anyone's prose.
		if !quoted && !strings.HasPrefix(r.User, "system:") && !prefixBefore(r.Text, r.opening, "").found {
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

// cutOff keeps a message that ends too early, if its prefix shows that it was one.
func (r *reading) cutOff(parts ...Part) bool {
	r.lack(parts...)
	if r.Sees("grant") || !r.takePrefix() || r.Resource == "" {
		return false
	}
	r.Pos = min(r.LineEnd(r.Pos), r.Pos+40)
	return true
}

// request reads today's wording.
func (r *reading) request() bool {
	start := r.Pos
	if r.resourceRequest() && !r.Lacks(PartRequest) {
		return true
	}
	cut := *r
	r.Pos, r.Missing = start, nil
	if r.Word(&r.Verb, "path") && r.Literal("path") && r.LastValue(&r.Path) && strings.HasPrefix(r.Path, "/") {
		r.Path, r.Resource, r.Subresource = undoServerEntities(r.Path), "", ""
		return true
	}
	// "cannot list resourcequotas in the namespace" begins like today's wording.
	r.Pos, r.Path = start, ""
	if probe := *r; cut.Lacks(PartRequest) && !probe.oldRequest() {
		*r = cut
		return true
	}
	return false
}

// resourceRequest reads `VERB resource "R" in API group "G" SCOPE`, noting what is cut off after the resource.
func (r *reading) resourceRequest() bool {
	var resource string
	if !r.Word(&r.Verb, "resource") || !r.Literal("resource") || !r.Quoted(&resource) && (!logtext.IsSpace(r.At(r.Pos)) || !r.Word(&resource, afterResource...)) {
		return false
	}
	r.Resource, r.Subresource, _ = strings.Cut(undoServerEntities(resource), "/")
	if r.Literal("in API group") && (r.Quoted(&r.Group) || r.Word(&r.Group, anyScope...)) {
		r.Group = undoServerEntities(r.Group)
	} else {
		r.lack(PartRequest)
	}
	if !r.scope() {
		r.lack(PartScope)
	}
	return true
}

func (r *reading) scope() bool {
	if r.Literal(clusterScopes...) {
		return true
	}
	if !r.Literal(namespaceScopes...) || !r.LastValue(&r.Namespace) {
		return false
	}
	// A quote that was never closed runs on into the next line.
	if r.CrossedBreak && strings.Contains(r.Namespace, " ") || strings.HasSuffix(r.Namespace, "...") || strings.HasSuffix(r.Namespace, "…") {
		r.Namespace = ""
		return false
	}
	r.Namespace = undoServerEntities(r.Namespace)
	return true
}

// oldRequest reads the wordings that leave the resource unquoted, and OpenShift 3's that quote the verb.
func (r *reading) oldRequest() bool {
	start := r.Pos
	var resource string
	switch {
	case r.Quoted(&r.Verb):
		if r.Literal("on") {
			return r.Quoted(&r.Path)
		}
		if !r.Quoted(&resource) || r.Literal("with name") && !r.Quoted(&r.Name) {
			r.Pos = start
			return false
		}
	case r.knownVerb():
		if all := r.Peek("all "); all >= 0 {
			r.Pos = all
		}
		r.Word(&resource, anyScope...)
	}
	if resource == "" || !r.Sees(anyScope...) {
		r.Pos = start
		return false
	}
	r.setDottedResource(resource)
	if !r.scope() {
		r.lack(PartScope)
	}
	return true
}

func (r *reading) knownVerb() bool {
	for _, verb := range builtin.Verbs {
		if end := r.Peek(verb); end >= 0 && logtext.IsSpace(r.At(end)) {
			r.Verb, r.Pos = verb, end
			return true
		}
	}
	return false
}

// setDottedResource splits Kubernetes' RESOURCE.GROUP/SUB and OpenShift's RESOURCE/SUB.GROUP.
func (d *Denial) setDottedResource(full string) {
	resource, sub, _ := strings.Cut(full, "/")
	if d.Resource, d.Group, _ = strings.Cut(resource, "."); d.Group == "" && d.Resource != "userextras" {
		sub, d.Group, _ = strings.Cut(sub, ".")
	}
	d.Subresource = sub
}

// takeName reads the object's name, which only the prefix has.
func (r *reading) takeName() {
	known := r.Resource
	if r.Group != "" {
		known += "." + r.Group
	}
	if r.Path != "" {
		if start := r.LiteralStart(r.SkipSpaceBack(r.opening), "forbidden:"); start >= 0 {
			r.start = start
		}
		return
	}
	p := prefixBefore(r.Text, r.opening, known)
	switch {
	case p.found && (p.resource == r.Resource || p.name != ""):
		r.start, r.Name = p.start, p.name
		if p.resource == r.Resource && r.Lacks(PartRequest) {
			r.Group = p.group
			r.Missing = slices.DeleteFunc(r.Missing, func(part Part) bool { return part == PartRequest })
		}
	case r.Name == "" && (r.Subresource != "" || !slices.Contains([]string{"list", "watch", "create", "deletecollection"}, r.Verb)):
		r.start = p.start
		r.lack(PartName)
	case p.found:
		r.start = p.start
	}
}

// takeSuffix reads the reason that some authorizers add.
func (r *reading) takeSuffix() {
	end := r.Pos
	if r.At(end) != ' ' && r.Literal(":", ".:") && logtext.IsSpace(r.At(r.Pos)) {
		r.takeReason()
	} else {
		r.Pos = end
	}
}

var serverEntities = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">")

// undoServerEntities reverses, once, the escaping that the API server applies to a denial's values.
func undoServerEntities(value string) string {
	if strings.IndexByte(value, '&') < 0 {
		return value
	}
	return serverEntities.Replace(value)
}
