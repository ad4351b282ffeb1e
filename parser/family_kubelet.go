package parser

import "strings"

// The kubelet's own authorization, which kube-rbac-proxy words alike:
//
//	Forbidden (user=u, verb=get, resource=nodes, subresource=stats)
//	Forbidden (user=u, verb=get, resource=nodes, subresource(s)=[pods proxy])
var kubeletFamily = family{
	kind:     KindRBAC,
	clues:    []string{"Forbidden (user=", ", verb=get, "},
	openings: []string{"Forbidden (user="},
	read:     readKubelet,
}

func readKubelet(r *reading) bool {
	r.Literal("Forbidden (user=")
	if !r.kubeletUser() {
		return false
	}
	if !r.Value(&r.Verb, ",") {
		return false
	}
	if !r.Literal("resource=") {
		return false
	}
	if !r.Value(&r.Resource, ",") {
		return false
	}
	if !r.kubeletSubresource() {
		return false
	}
	if r.Resource != "nodes" {
		// kube-rbac-proxy leaves out the group, the namespace and the path.
		r.lack(PartRequest, PartScope)
	}
	r.sealed = r.Pos
	return true
}

func (r *reading) kubeletUser() bool {
	if r.Value(&r.User, ", verb=") {
		return true
	}
	return r.UpTo(&r.User, ", verb=") // The name is not quoted, and may have spaces.
}

func (r *reading) kubeletSubresource() bool {
	if r.Literal("subresource=") {
		return r.Value(&r.Subresource, ")")
	}
	if !r.Literal("subresource(s)=[") {
		return false
	}
	// Any one of them would do, and the first is the narrowest.
	// The list ends in proxy, which shows where a name that a line break split ends.
	var first, all string
	r.Word(&first, "proxy])")
	if !r.UpTo(&all, "])") {
		return false
	}
	if first == "" {
		first, _, _ = strings.Cut(all, " ")
	}
	r.Subresource = first
	return true
}
