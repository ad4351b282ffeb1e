package suggest

import "github.com/rbactriage/rbactriage/parser"

// readURL takes the request as the URL gives it. No flag changes its scope.
func (r *reading) readURL() {
	r.explanation = gistOf(undecodedRefusal{})
	request := r.request()
	if r.Lacks(parser.PartRequest) {
		r.needAnotherMessage(tell("The line does not show both the HTTP method and the URL's end. Have the client log the response's body, and pass that with -e."))
	}
	if isGarbled(r.Group, r.Resource, r.Subresource) || isPlaceholder(r.Namespace) {
		r.need(NeedWholeMessage)
	}
	if request.Group == "" && request.Resource == "namespaces" {
		request.Namespace = "" // A Role there works only while the namespace exists.
	}
	isRead := among(request.Verb, "get", "list", "watch")
	switch {
	case request.Subresource == "proxy":
		r.assume(parser.TopicOther, say("the 403 is the API server's, and not that of the program behind the proxy"))
	case !isRead && request.Verb != "":
		r.assume(parser.TopicOther, say("RBAC refused it, and not an admission check such as a quota, whose answer is a 403 too"))
	}
	r.denyEachName(request)
}
