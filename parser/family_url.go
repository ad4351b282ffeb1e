package parser

import (
	"strings"

	"github.com/rbactriage/rbactriage/internal/apiurl"
	"github.com/rbactriage/rbactriage/parser/internal/ascii"
	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// A bare 403 from a client that logs the request's URL.
var (
	//	Failure executing: GET at: URL. Message: Forbidden.    fabric8
	//	GET URL 403 Forbidden in 3 milliseconds                client-go at -v=6
	//	verb="GET" url="URL" status="403 Forbidden"            the same, in newer releases
	//	GET URL "HTTP/1.1 403 Forbidden"                       httpx
	//	GET PATH => HTTP 403 Forbidden                         Ruby's k8s-client
	urlFirstFamily = family{
		kind:     KindOpaque,
		clues:    []string{"Failure executing: ", "Message: Forbidden", "403 Forbidden"},
		openings: httpMethods,
		read:     readURLFirst,
	}

	//	403 Client Error: Forbidden for url: URL        Python's requests
	//	403 Forbidden' for url 'URL'                    httpx
	//	403, message='Forbidden', url='URL'             aiohttp
	//	HTTP response code: 403 for URL: URL            Java's HttpURLConnection
	//	403 Forbidden on GET request for "URL"          Spring
	statusFirstFamily = family{
		kind:     KindOpaque,
		clues:    []string{"Forbidden for url", "403 Forbidden", "'Forbidden', url", "403 for URL"},
		openings: []string{"403"},
		read:     readStatusFirst,
	}
)

var httpMethods = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"}

var statusAfterURL = []string{
	". Message: Forbidden", ". Message: 403 Forbidden", ". Received status: Status(apiVersion=v1, code=403",
	"403 Forbidden", `" status="403 Forbidden`, `"HTTP/1.1 403 Forbidden`, `"HTTP/2 403 Forbidden`, "=> HTTP 403 Forbidden",
}

func readURLFirst(r *reading) bool {
	method := r.httpMethod()
	r.Literal("at:", `" url="`)
	var address string
	if !r.Word(&address, statusAfterURL...) {
		return false
	}
	// A last dot is what is left of an ellipsis.
	if strings.HasSuffix(address, ".") {
		r.lack(PartRequest)
	}
	r.Literal(statusAfterURL...)
	// After "Forbidden!" fabric8 gives the server's reason, which for a write may have been admission's.
	if r.At(r.Pos) == '!' && method != "GET" {
		r.lack(PartRequest)
	}
	return r.takeURL(method, address)
}

func readStatusFirst(r *reading) bool {
	var method string
	if r.Literal("403 Forbidden on ", "403 Forbidden from ") {
		method = r.httpMethod()
		r.Literal("request for")
	} else if !r.Literal("403 Client Error: Forbidden for url:", "403 Forbidden' for url", "403, message='Forbidden', url=", "403 for URL:") {
		return false
	}
	r.Literal("URL(")
	var address string
	if r.Quoted(&address) {
		return r.takeURL(method, address)
	}
	// Nothing shows where this URL ends, and without its end it may name more than was asked for.
	start := r.SkipSpace(r.Pos)
	end := start
	for end < start+logtext.MaxValue && !ascii.OneOf(r.At(end), " \n\r\f\"'") {
		end++
	}
	r.Take(&address, start, end)
	r.lack(PartRequest)
	return r.takeURL(method, address)
}

func (r *reading) httpMethod() string {
	for _, method := range httpMethods {
		if r.Literal(method) {
			return method
		}
	}
	return ""
}

func (r *reading) takeURL(method, address string) bool {
	u, ok := apiurl.Parse(address)
	if !ok || !isKubernetesURL(&u) || r.reasonFollows() {
		return false
	}
	r.Basis = BasisURL
	r.Group, r.Resource, r.Subresource, r.Namespace = u.Group, u.Resource, u.Subresource, u.Namespace
	r.Verb, r.Name = u.VerbAndName(method)
	if r.Verb == "" || containsAny(address, "...", "…", "***") {
		r.lack(PartRequest)
	}
	r.sealed = r.Pos
	return true
}

// reasonFollows reports whether the line goes on to give the server's own message, which another family reads.
func (r *reading) reasonFollows() bool {
	rest := r.Plain[r.Pos:r.LineEnd(r.Pos)]
	return containsAny(rest, "is forbidden", "forbidden: User", " cannot ", "denied the request", "denied request", "Unauthorized")
}
