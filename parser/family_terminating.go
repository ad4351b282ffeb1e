package parser

// unable to create new content in namespace n because it is being terminated
var terminatingFamily = family{
	kind:     KindNamespaceTerminating,
	clues:    []string{"unable to create new content", "because it is being terminated"},
	openings: []string{"unable to create new content in namespace", "Unable to create new content in namespace"},
	read:     readTerminating,
}

func readTerminating(r *reading) bool {
	r.takePrefix()
	r.Literal("unable to create new content in namespace", "Unable to create new content in namespace")
	r.Value(&r.Namespace, "because it is being terminated")
	return true
}
