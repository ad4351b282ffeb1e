package parser

import (
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// auditEntry is what audit.k8s.io/v1 and GKE's Cloud Audit Logs have in common.
type auditEntry struct {
	id, decision, uri        string
	refused, unauthenticated bool
	request                  Denial
	// reason is the authorizer's annotation.
	reason reasonText
	// message is the server's answer. Text elsewhere in an entry is the requester's.
	message logtext.Span
}

func readAuditEntry(f fields) (auditEntry, bool) {
	var e auditEntry
	d := &e.request
	switch {
	case f.get("auditid") != "":
		e.id, e.uri = f.get("auditid"), f.get("requesturi")
		e.refused, e.unauthenticated = f.get("responsestatus.code") == "403", f.get("responsestatus.code") == "401"
		d.User, d.Verb = f.get("impersonateduser.username", "user.username"), f.get("verb")
		d.Group, d.Resource, d.Subresource = f.get("objectref.apigroup"), f.get("objectref.resource"), f.get("objectref.subresource")
		d.Name, d.Namespace = f.get("objectref.name"), f.get("objectref.namespace")
		if d.Resource == "" {
			d.Path, _, _ = strings.Cut(e.uri, "?")
		}
	case f.get("protopayload.servicename") == "k8s.io" || strings.HasPrefix(f.get("protopayload.methodname"), "io.k8s."):
		const permissionDenied, unauthenticated = "7", "16"
		e.id = f.get("operation.id", "insertid")
		e.refused, e.unauthenticated = f.get("protopayload.status.code") == permissionDenied, f.get("protopayload.status.code") == unauthenticated
		d.User = f.get("protopayload.authenticationinfo.authorityselector", "protopayload.authenticationinfo.principalemail")
		d.setGKERequest(f.get("protopayload.methodname"), f.get("protopayload.resourcename"))
	default:
		return e, false
	}
	e.decision = f.get("annotations.authorization.k8s.io/decision", "labels.authorization.k8s.io/decision")
	e.reason = reasonText(f.wrapped("annotations.authorization.k8s.io/reason", "labels.authorization.k8s.io/reason"))
	for _, path := range []string{"responsestatus.message", "responseobject.message", "protopayload.status.message", "protopayload.response.message"} {
		if s := f.spans[path]; s.End-s.Start > e.message.End-e.message.Start && (e.refused || strings.Contains(path, "status")) {
			e.message = s
		}
	}
	return e, true
}

// setGKERequest reads "io.k8s.core.v1.pods.get" and "core/v1/namespaces/n/pods/p/log".
func (d *Denial) setGKERequest(method, resourceName string) {
	d.Verb = method[strings.LastIndexByte(method, '.')+1:]
	parts := strings.Split(resourceName, "/")
	if method == "io.k8s."+d.Verb || len(parts) < 3 {
		d.Path = "/" + resourceName
		return
	}
	if d.Group, parts = parts[0], parts[2:]; d.Group == "core" {
		d.Group = ""
	}
	if parts[0] == "namespaces" && len(parts) > 1 {
		if d.Namespace = parts[1]; len(parts) > 2 && parts[2] != "status" && parts[2] != "finalize" {
			parts = parts[2:]
		}
	}
	parts = append(parts, "", "")
	d.Resource, d.Name, d.Subresource = parts[0], parts[1], parts[2]
}

// denials returns what the entry was refused for, given the messages found anywhere in its text.
func (e *auditEntry) denials(matches []match, at int) []match {
	matches = slices.DeleteFunc(matches, func(m match) bool {
		return m.opening < e.message.Start || m.opening >= e.message.End || m.Kind == KindUnauthenticated
	})
	for i := range matches {
		e.supply(&matches[i].Denial)
	}
	if len(matches) > 0 {
		return matches
	}
	d := e.request
	switch {
	case e.unauthenticated:
		d = Denial{Kind: KindUnauthenticated, Message: "Unauthorized"}
	case e.decision == "forbid" && d.User != "" && d.Resource+d.Path != "":
		if d.Kind, d.Caller = KindRBAC, e.caller(); d.Verb == "create" && d.Subresource == "" {
			d.Name = "" // A POST is authorized before its body, and so its name, is read.
		}
		d.Reason, d.Detail = logtext.Spaced(e.reason.identifier()), readDetail(d.Kind, e.reason)
		d.Message = "audit entry with the decision forbid"
	case e.refused && e.decision == "allow":
		d.Kind, d.Reason, d.Message = KindOther, "the audit entry does not record why", "audit entry with code 403 and the decision allow"
	default:
		return nil
	}
	return []match{{Denial: d, start: at, opening: at, end: at}}
}

func (e *auditEntry) supply(d *Denial) {
	if d.Kind == KindRBAC {
		d.Caller = e.caller()
		return
	}
	if d.User == "" {
		d.User = e.request.User
		d.Missing = slices.DeleteFunc(d.Missing, func(part Part) bool { return part == PartUser })
	}
	if d.Resource == "" {
		d.Group, d.Resource, d.Name = e.request.Group, e.request.Resource, e.request.Name
	}
	if d.Namespace == "" {
		d.Namespace = e.request.Namespace
	}
}

// caller recognises the query parameters that client-go's reflector sends.
func (e *auditEntry) caller() Caller {
	if containsAny(e.uri, "allowWatchBookmarks=true", "sendInitialEvents=true") ||
		strings.Contains(e.uri, "limit=500") && strings.Contains(e.uri, "resourceVersion=") {
		return CallerReflector
	}
	return ""
}

// recentRequests remembers the last audit IDs, so that the stages of one request count once.
type recentRequests struct{ current, previous map[string]bool }

func (r *recentRequests) firstSight(id string) bool {
	const generation = 4096
	if id != "" && (r.current[id] || r.previous[id]) {
		return false
	}
	if r.current == nil || len(r.current) == generation {
		r.previous, r.current = r.current, map[string]bool{}
	}
	r.current[strings.Clone(id)] = true
	return true
}
