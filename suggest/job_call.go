package suggest

import (
	"strings"

	"github.com/rbactriage/rbactriage/internal/apiurl"
	"github.com/rbactriage/rbactriage/parser"
)

// Recognise sets a call's Caller, and its Tool unless that is known, from what both a proxy and an audit log see.
func (c *Call) Recognise(userAgent, query string) {
	switch {
	case strings.HasPrefix(userAgent, "Helm/"):
		c.Tool = ToolHelm
	case strings.Contains(query, "fieldManager=kubectl-client-side-apply"):
		c.Tool = ToolKubectlApply
	case c.Tool == "" && strings.HasPrefix(userAgent, "kubectl/"):
		c.Tool = ToolKubectl
	}
	c.Caller = c.callerBy(userAgent, query)
}

func (c *Call) callerBy(userAgent, query string) parser.Caller {
	writes := among(c.Verb, "create", "update", "patch")
	switch {
	case c.Verb == "list" || c.Verb == "watch":
		if apiurl.IsReflectors(query) {
			return parser.CallerReflector
		}
	case c.Tool != "":
	case c.Resource == "events" && writes:
		return parser.CallerEventRecorder
	case c.Resource == "leases" && c.Group == "coordination.k8s.io":
		if writes || strings.Contains(userAgent, "leader-election") {
			return parser.CallerLeaderElection
		}
	}
	return ""
}
