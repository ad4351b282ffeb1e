package parser

import (
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/internal/builtin"
	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

var (
	clusterScopes   = []string{"at the cluster scope", "in the cluster", "at cluster scope"}
	namespaceScopes = []string{"in the namespace", "in project", "in namespace"}
	anyScope        = slices.Concat(clusterScopes, namespaceScopes)
	afterResource   = slices.Concat([]string{"in API group"}, anyScope)
)

// request reads today's wording.
func (r *reading) request() bool {
	start := r.Pos
	isResource := r.resourceRequest()
	if isResource && !r.Lacks(PartRequest) {
		return true
	}
	asResource := *r
	r.Pos, r.Missing = start, nil
	if r.pathRequest() {
		return true
	}
	r.Pos, r.Path = start, ""
	if !asResource.Lacks(PartRequest) {
		return false
	}
	// "cannot list resourcequotas in the namespace" begins like today's wording.
	probe := *r
	if probe.oldRequest() {
		return false
	}
	*r = asResource
	return true
}

// pathRequest reads `VERB path "/P"`.
func (r *reading) pathRequest() bool {
	if !r.Word(&r.Verb, "path") {
		return false
	}
	r.Literal("path")
	hasPath := r.LastValue(&r.Path)
	if !hasPath || !strings.HasPrefix(r.Path, "/") {
		return false
	}
	r.Path = undoServerEntities(r.Path)
	r.Resource, r.Subresource = "", ""
	return true
}

// resourceRequest reads `VERB resource "R" in API group "G" SCOPE`, noting what is cut off after the resource.
func (r *reading) resourceRequest() bool {
	if !r.Word(&r.Verb, "resource") {
		return false
	}
	r.Literal("resource")
	var resource string
	if !r.resourceValue(&resource) {
		return false
	}
	r.Resource, r.Subresource, _ = strings.Cut(undoServerEntities(resource), "/")
	if r.apiGroup() {
		r.Group = undoServerEntities(r.Group)
	} else {
		r.lack(PartRequest)
	}
	if !r.scope() {
		r.lack(PartScope)
	}
	return true
}

func (r *reading) resourceValue(resource *string) bool {
	if r.Quoted(resource) {
		return true
	}
	if !logtext.IsSpace(r.At(r.Pos)) {
		return false // "resource" was the start of a word.
	}
	return r.Word(resource, afterResource...)
}

func (r *reading) apiGroup() bool {
	if !r.Literal("in API group") {
		return false
	}
	if r.Quoted(&r.Group) {
		return true
	}
	return r.Word(&r.Group, anyScope...)
}

func (r *reading) scope() bool {
	if r.Literal(clusterScopes...) {
		return true
	}
	if !r.Literal(namespaceScopes...) {
		return false
	}
	if !r.LastValue(&r.Namespace) {
		return false
	}
	// A quote that was never closed runs on into the next line.
	ranOn := r.CrossedBreak && strings.Contains(r.Namespace, " ")
	shortened := strings.HasSuffix(r.Namespace, "...") || strings.HasSuffix(r.Namespace, "…")
	if ranOn || shortened {
		r.Namespace = ""
		return false
	}
	r.Namespace = undoServerEntities(r.Namespace)
	return true
}

// oldRequest reads the wordings that leave the resource unquoted, and OpenShift 3's that quote the verb:
//
//	"get" on "/metrics"
//	"get" "pods" with name "p" in project "n"
func (r *reading) oldRequest() bool {
	start := r.Pos
	var resource string
	switch {
	case r.Quoted(&r.Verb):
		if r.Literal("on") {
			return r.Quoted(&r.Path)
		}
		resource = r.quotedResourceAndName()
	case r.knownVerb():
		r.Literal("all ")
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

// quotedResourceAndName returns the resource, or "" if it or the name is cut off.
func (r *reading) quotedResourceAndName() string {
	var resource string
	if !r.Quoted(&resource) {
		return ""
	}
	if !r.Literal("with name") {
		return resource
	}
	if !r.Quoted(&r.Name) {
		return ""
	}
	return resource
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
	resource, subresource, _ := strings.Cut(full, "/")
	d.Resource, d.Group, _ = strings.Cut(resource, ".")
	// A userextras subresource is a key, which has dots of its own.
	if d.Group == "" && d.Resource != "userextras" {
		subresource, d.Group, _ = strings.Cut(subresource, ".")
	}
	d.Subresource = subresource
}
