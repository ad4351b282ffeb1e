package parser

import (
	"strings"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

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
	if r.Literal("You must be logged in to the server", "the server has asked for the client to provide credentials", "Unable to authenticate the request") {
		return true
	}
	r.Literal("Unauthorized")
	before := r.Plain[max(0, r.opening-600):r.opening]
	before = before[strings.LastIndexByte(before, logtext.RecordEnd)+1:]
	if ascii.IsAlnum(r.At(r.Pos)) || !ascii.OneOf(r.At(r.SkipSpaceBack(r.opening)-1), `:"'=(`) {
		return false
	}
	after, _, _ := strings.Cut(r.Plain[r.Pos:min(len(r.Plain), r.Pos+300)], string(logtext.RecordEnd))
	around := strings.ToLower(before + after)
	if containsAny(around, "pull", "registry", "oauth", "failed to authorize") {
		return false
	}
	isStatus := strings.Contains(around, "failure") && strings.Contains(around, "status") && containsAny(around, "apiversion", "reason")
	return isStatus || containsAny(around,
		"reflector", "leaderelection", "resource lock", "failed to list *", "kubernetesclientexception", "kubernetes.client",
		"kubernetes cluster unreachable", "api server", "apiserver", "api group", "server groups", "server version", "error from server", "client-go", "kubelet", "with kubernetes_", "audit-id")
}
