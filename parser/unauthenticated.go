package parser

import "strings"

// A 401. The bare word counts only beside something that is plainly a Kubernetes client.
var unauthenticatedFamily = family{
	kind: KindUnauthenticated,
	clues: []string{
		// Audit logs are full of "authorization", so the clue ends before that shows and starts with what may precede the word.
		": Unautho", `:"Unautho`, `="Unautho`, ` "Unautho`, `\"Unautho`, `""Unautho`, " 'Unautho", ":'Unautho", " (Unautho", "n=Unautho", "e=Unautho",
		"the server has asked for the client", "You must be logged in to the server", "Unable to auth",
	},
	openings: []string{"You must be logged in to the server", "the server has asked for the client to provide credentials", "Unable to authenticate the request", "Unauthorized"},
	read:     readUnauthenticated,
}

func readUnauthenticated(r *reading) bool {
	if r.literal("You must be logged in to the server", "the server has asked for the client to provide credentials", "Unable to authenticate the request") {
		return true
	}
	r.literal("Unauthorized")
	before := r.s[max(0, r.opening-600):r.opening]
	before = before[strings.LastIndexByte(before, recordEnd)+1:]
	if isAlnum(r.at(r.pos)) || !oneOf(r.at(r.skipSpaceBack(r.opening)-1), `:"'=(`) {
		return false
	}
	after, _, _ := strings.Cut(r.s[r.pos:min(len(r.s), r.pos+300)], string(recordEnd))
	around := strings.ToLower(before + after)
	if containsAny(around, "pull", "registry", "oauth", "failed to authorize") {
		return false
	}
	isStatus := strings.Contains(around, "failure") && strings.Contains(around, "status") && containsAny(around, "apiversion", "reason")
	return isStatus || containsAny(around,
		"reflector", "leaderelection", "resource lock", "failed to list *", "kubernetesclientexception", "kubernetes.client",
		"kubernetes cluster unreachable", "api server", "apiserver", "api group", "server groups", "server version", "error from server", "client-go", "kubelet", "with kubernetes_", "audit-id")
}
