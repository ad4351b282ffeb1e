package parser

import (
	"strings"
)

// The garbage collector's event. Both namespaces in it are the child's.
//
//	ownerRef [example.com/v1/Kind, namespace: n, name: o, uid: u] does not exist in namespace "n"
var ownerEventFamily = family{
	kind:     KindOwnerScope,
	clues:    []string{"ownerRef [", "] does not exist in namespace"},
	openings: []string{"ownerRef ["},
	read:     readOwnerEvent,
}

// controller-runtime, refusing to set such a reference.
var ownerRuntimeFamily = phrased(KindOwnerScope, readOwnerRuntime,
	"cluster-scoped resource must not have a namespace-scoped owner", "cross-namespace owner references are disallowed")

// A row of kubectl-check-ownerreferences: GROUP RESOURCE NAMESPACE NAME OWNER_UID LEVEL MESSAGE.
var ownerTableFamily = phrased(KindOwnerScope, readOwnerTable,
	"cannot reference namespaced type as owner", "child namespace does not match owner namespace")

func readOwnerEvent(r *reading) bool {
	var ownerType, namespace string
	r.Literal("ownerRef [")
	if !r.Value(&ownerType, ", namespace:") || !r.Value(&namespace, ", name:") || !r.Value(&r.Owner.Name, ", uid:") ||
		!r.Value(&r.Owner.UID, "]") || !r.Literal("does not exist in namespace") {
		return false
	}
	if r.Namespace = namespace; !r.Quoted(&namespace) && namespace != "" {
		r.LastValue(&namespace)
	}
	cut := strings.LastIndexByte(ownerType, '/')
	r.Owner.Group, r.Owner.Kind = groupOf(ownerType[:max(cut, 0)]), ownerType[cut+1:]
	return true
}

func readOwnerRuntime(r *reading) bool {
	r.Literal("cluster-scoped resource must not have a namespace-scoped owner", "cross-namespace owner references are disallowed")
	r.setReason(reasonText(r.Plain[r.opening:r.Pos]))
	if r.Literal(", owner's namespace") && r.LastValue(&r.Owner.Namespace) && r.Literal(", obj's namespace") {
		r.LastValue(&r.Namespace)
	}
	return true
}

func readOwnerTable(r *reading) bool {
	crossNamespace := r.Literal("child namespace does not match owner namespace")
	var apiVersion string
	if crossNamespace {
		_ = r.Literal("(") && r.Value(&r.Owner.Namespace, ")")
	} else if r.Literal("cannot reference namespaced type as owner (apiVersion=") && r.Value(&apiVersion, ",kind=") && r.Value(&r.Owner.Kind, ")") {
		r.Owner.Group = groupOf(apiVersion)
	}
	r.Pos = max(r.Pos, r.opening+1)
	// Empty cells leave no trace, so the row is read from the right.
	cells := strings.Fields(r.Plain[r.LineStart(r.opening):r.opening])
	take := func() (cell string) {
		if len(cells) > 0 {
			cell, cells = cells[len(cells)-1], cells[:len(cells)-1]
		}
		return cell
	}
	if take() == "Error" && len(cells) >= 3 {
		r.Owner.UID, r.Name = take(), take()
		if crossNamespace {
			r.Namespace = take()
		}
		r.Resource, r.Group = take(), take()
	}
	return true
}
