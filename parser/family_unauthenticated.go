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
	if ascii.IsAlnum(r.At(r.Pos)) {
		return false
	}
	beginsError := ascii.OneOf(r.At(r.SkipSpaceBack(r.opening)-1), `:"'=(`)
	if !beginsError {
		return false
	}
	around := r.wordsAround()
	if containsAny(around, signsOfAnotherServer...) {
		return false
	}
	return isStatusObject(around) || containsAny(around, signsOfKubernetesClient...)
}

// A kubelet logs a registry's 401 too: "Failed to pull image: failed to authorize: Unauthorized".
var signsOfAnotherServer = []string{"pull", "registry", "oauth", "failed to authorize"}

var signsOfKubernetesClient = []string{
	"reflector", "leaderelection", "resource lock", "failed to list *", "kubernetesclientexception", "kubernetes.client",
	"kubernetes cluster unreachable", "api server", "apiserver", "api group", "server groups", "server version", "error from server",
	"client-go", "kubelet", "with kubernetes_", "audit-id",
}

// wordsAround returns the nearby text of the same record, in lower case.
func (r *reading) wordsAround() string {
	const reachBack, reachAhead = 600, 300
	before := r.Plain[max(0, r.opening-reachBack):r.opening]
	before = before[strings.LastIndexByte(before, logtext.RecordEnd)+1:]
	after := r.Plain[r.Pos:min(len(r.Plain), r.Pos+reachAhead)]
	after, _, _ = strings.Cut(after, string(logtext.RecordEnd))
	return strings.ToLower(before + after)
}

// isStatusObject recognises the API server's answer: {"apiVersion":"v1","status":"Failure","reason":"Unauthorized"}.
func isStatusObject(words string) bool {
	return strings.Contains(words, "failure") && strings.Contains(words, "status") && containsAny(words, "apiversion", "reason")
}
