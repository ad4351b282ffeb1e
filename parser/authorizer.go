package parser

import (
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/internal/builtin"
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
		if !r.literal("cannot") || !r.resourceRequest() || len(r.Missing) > 2 {
			return false
		}
		r.sealed = r.pos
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
	r.literal("User", "user")
	quoted := oneOf(r.at(r.skipSpace(r.pos)), quoteMarks)
	if !r.value(&r.User, "cannot") || r.User == "" && !quoted {
		return r.s[r.opening] == 'U' && r.cutOff(PartUser, PartRequest, PartScope)
	}
	if r.User = undoServerEntities(r.User); r.crossed && !strings.HasPrefix(r.User, "system:") {
		r.assume(TopicUserName, "")
	}
	if !r.request() {
		if !r.oldRequest() {
			return r.cutOff(PartRequest, PartScope)
		}
		// Without quotes, the old wording could be anyone's prose.
		if !quoted && !strings.HasPrefix(r.User, "system:") && !r.prefixBefore(r.opening, "").found {
			return false
		}
	}
	r.sealed = r.pos
	r.takeName()
	if len(r.Missing) == 0 || r.Lacks(PartName) {
		r.takeSuffix()
	}
	return true
}

// cutOff keeps a message that ends too early, if its prefix shows that it was one.
func (r *reading) cutOff(parts ...Part) bool {
	r.lack(parts...)
	if r.ahead(r.pos, []string{"grant"}) >= 0 || !r.takePrefix() || r.Resource == "" {
		return false
	}
	r.pos = min(r.lineEnd(r.pos), r.pos+40)
	return true
}

// request reads today's wording.
func (r *reading) request() bool {
	start := r.pos
	if r.resourceRequest() && !r.Lacks(PartRequest) {
		return true
	}
	cut := *r
	r.pos, r.Missing = start, nil
	if r.word(&r.Verb, "path") && r.literal("path") && r.lastValue(&r.Path) && strings.HasPrefix(r.Path, "/") {
		r.Path, r.Resource, r.Subresource = undoServerEntities(r.Path), "", ""
		return true
	}
	// "cannot list resourcequotas in the namespace" begins like today's wording.
	r.pos, r.Path = start, ""
	if probe := *r; cut.Lacks(PartRequest) && !probe.oldRequest() {
		*r = cut
		return true
	}
	return false
}

// resourceRequest reads `VERB resource "R" in API group "G" SCOPE`, noting what is cut off after the resource.
func (r *reading) resourceRequest() bool {
	var resource string
	if !r.word(&r.Verb, "resource") || !r.literal("resource") || !r.quoted(&resource) && (!isSpace(r.at(r.pos)) || !r.word(&resource, afterResource...)) {
		return false
	}
	r.Resource, r.Subresource, _ = strings.Cut(undoServerEntities(resource), "/")
	if r.literal("in API group") && (r.quoted(&r.Group) || r.word(&r.Group, anyScope...)) {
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
	if r.literal(clusterScopes...) {
		return true
	}
	if !r.literal(namespaceScopes...) || !r.lastValue(&r.Namespace) {
		return false
	}
	// A quote that was never closed runs on into the next line.
	if r.crossed && strings.Contains(r.Namespace, " ") || strings.HasSuffix(r.Namespace, "...") || strings.HasSuffix(r.Namespace, "…") {
		r.Namespace = ""
		return false
	}
	r.Namespace = undoServerEntities(r.Namespace)
	return true
}

// oldRequest reads the wordings that leave the resource unquoted, and OpenShift 3's that quote the verb.
func (r *reading) oldRequest() bool {
	start := r.pos
	var resource string
	switch {
	case r.quoted(&r.Verb):
		if r.literal("on") {
			return r.quoted(&r.Path)
		}
		if !r.quoted(&resource) || r.literal("with name") && !r.quoted(&r.Name) {
			r.pos = start
			return false
		}
	case r.knownVerb():
		if all := r.ahead(r.pos, []string{"all "}); all >= 0 {
			r.pos = all
		}
		r.word(&resource, anyScope...)
	}
	if resource == "" || r.ahead(r.pos, anyScope) < 0 {
		r.pos = start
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
		if end := r.ahead(r.pos, []string{verb}); end >= 0 && isSpace(r.at(end)) {
			r.Verb, r.pos = verb, end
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
		if start := r.literalStart(r.skipSpaceBack(r.opening), "forbidden:"); start >= 0 {
			r.start = start
		}
		return
	}
	p := r.prefixBefore(r.opening, known)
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
	end := r.pos
	if r.at(end) != ' ' && r.literal(":", ".:") && isSpace(r.at(r.pos)) {
		r.Reason = r.prose(r.start)
	} else {
		r.pos = end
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
