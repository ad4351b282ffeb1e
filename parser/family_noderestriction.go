package parser

import "strings"

// The NodeRestriction plugin has many messages. Most begin with the node:
//
//	node "n1" can only delete pods with spec.nodeName set to itself
var nodeRestrictionFamily = family{
	kind:     KindNodeRestriction,
	clues:    []string{"forbidden"},
	openings: []string{"forbidden:"},
	read:     readNodeRestriction,
}

func readNodeRestriction(r *reading) bool {
	r.Literal("forbidden:")
	r.opening = r.SkipSpace(r.Pos)
	if !r.Sees("node", "is not allowed", "can only access node", "pod does not have", "mirror pod") {
		return false
	}
	if !r.reasonFromOpening() {
		return false
	}
	if node := restrictedNode().FindStringSubmatch(r.Reason); node != nil {
		r.User = "system:node:" + node[1]
		return true
	}
	if r.Resource == "nodes" && strings.HasPrefix(r.Reason, "is not allowed") {
		return true
	}
	return containsAny(r.Reason, "node requested token", "mirror pod", "the requesting node")
}

var restrictedNode = pattern(`^node "?([\w.-]+)"? (?:can only|cannot|can not|is not allowed|may not)`)
