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
	if !r.Value(&r.User, ", verb=") && !r.UpTo(&r.User, ", verb=") ||
		!r.Value(&r.Verb, ",") || !r.Literal("resource=") || !r.Value(&r.Resource, ",") {
		return false
	}
	switch {
	case r.Literal("subresource(s)=["):
		// Any one of them would do, and the first is the narrowest.
		var all string
		if !r.UpTo(&all, "])") {
			return false
		}
		r.Subresource, _, _ = strings.Cut(all, " ")
	case !r.Literal("subresource=") || !r.Value(&r.Subresource, ")"):
		return false
	}
	if r.Resource != "nodes" {
		// kube-rbac-proxy leaves out the group, the namespace and the path.
		r.lack(PartRequest, PartScope)
	}
	r.sealed = r.Pos
	return true
}
