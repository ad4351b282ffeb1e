package risk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/internal/builtin"
	"github.com/rbactriage/rbactriage/internal/rbac"
)

var deeds = map[string]string{"create": "create", "update": "change", "patch": "change", "delete": "delete", "deletecollection": "delete"}

// beyondOneNamespace rates what no row lists. A table of dangerous things always has holes, so a
// write on the platform's own kinds is high wherever it reaches the cluster itself.
// An operator's own kinds stay low, so that a warning keeps its meaning.
func beyondOneNamespace(r rbac.Request) Rating {
	if slices.Contains(shorthands["read"], r.Verb) || !builtin.IsPlatformGroup(r.Group) {
		return Rating{Level: Low}
	}
	kind, _ := builtin.Lookup(r.Group, r.Resource)
	var where string
	switch {
	case kind.Scope == builtin.ClusterScoped:
		where = ", which belong to the whole cluster"
	case r.Namespace == systemNamespace:
		where = " in kube-system, where the cluster's own components run"
	case r.Namespace == "":
		where = " across the whole cluster"
	default:
		return Rating{Level: Low}
	}
	return Rating{High, fmt.Sprintf("it can %s %s%s", cmp.Or(deeds[r.Verb], r.Verb), r.FullResource(), where)}
}

// ofPath rates a URL that is not a resource.
func ofPath(r rbac.Request) Rating {
	switch {
	case !slices.Contains([]string{"get", "head", "options"}, r.Verb):
		return Rating{High, fmt.Sprintf("it can %s to %s, which can change how a server behaves", r.Verb, r.Path)}
	case r.Path == "/logs" || strings.HasPrefix(r.Path, "/logs/"):
		return Rating{High, "it can read the log files of the server's host"}
	}
	return Rating{Level: Low}
}
