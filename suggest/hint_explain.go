package suggest

import (
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/internal/rbac"
	"github.com/rbactriage/rbactriage/parser"
)

// traceLines is how far a stack trace may set an exception apart from the error that it wraps.
const traceLines = 60

// explainsUnsyncedCache takes only a workload's denial from another log: a person's kubectl says nothing of this cache.
func explainsUnsyncedCache(f *parser.Finding, s *parser.Symptom) bool {
	if f.Source != s.Source && !rbac.Identify(f.User).IsAccount() {
		return false
	}
	return f.Kind == parser.KindUnauthenticated || f.Verb == "list" || f.Verb == "watch"
}

func explainsWebsocket(f *parser.Finding, s *parser.Symptom) bool {
	switch f.Resource {
	case "pods":
		if f.Basis == parser.BasisCreateCheck || slices.Contains([]string{"exec", "attach", "portforward"}, f.Subresource) {
			return true
		}
	case "nodes":
		if f.Subresource == "proxy" {
			return true
		}
	}
	// Fabric8 watches over a websocket too.
	return f.Verb == "watch" && isInSameTrace(f, s)
}

func explainsKubeletScrape(f *parser.Finding, _ *parser.Symptom) bool {
	return f.Resource == "nodes" && slices.Contains([]string{"metrics", "stats", "pods", "proxy"}, f.Subresource)
}

func explainsMetricsScrape(f *parser.Finding, _ *parser.Symptom) bool {
	if strings.HasPrefix(f.Path, "/metrics") || f.Subresource == "metrics" {
		return true
	}
	// kube-rbac-proxy leaves out the path: "Forbidden (user=u, verb=get, resource=, subresource=)".
	return f.Kind == parser.KindRBAC && f.Verb == "get" && f.Resource == "" && f.Path == ""
}

func explainsDroppedMessage(f *parser.Finding, s *parser.Symptom) bool {
	return f.Kind != parser.KindUnauthenticated && isInSameTrace(f, s)
}

// isInSameTrace leaves out what client-go logged, since the exceptions are other languages'.
func isInSameTrace(f *parser.Finding, s *parser.Symptom) bool {
	if f.Source != s.Source || f.Caller != "" {
		return false
	}
	return max(f.Line-s.Line, s.Line-f.Line) <= traceLines
}

// explainsOLMRequirements looks for OLM being refused the account or the roles that it was to make.
func explainsOLMRequirements(f *parser.Finding, _ *parser.Symptom) bool {
	if f.Kind == parser.KindEscalation {
		return true
	}
	writes := f.Verb == "create" || f.Verb == "update"
	return writes && (f.Group == "rbac.authorization.k8s.io" || f.Resource == "serviceaccounts")
}

func explainsHelmUninstall(f *parser.Finding, s *parser.Symptom) bool {
	if f.Verb == "delete" {
		return isInSameTrace(f, s)
	}
	// Admission does not say which verb it refused.
	isAdmission := f.Kind == parser.KindWebhook || f.Kind == parser.KindAdmissionPolicy
	return isAdmission && isInSameTrace(f, s)
}
