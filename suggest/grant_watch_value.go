package suggest

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/internal/clients"
	"github.com/rbactriage/rbactriage/internal/rbac"
)

// limitFor finds the chart's value that keeps a workload to some namespaces, and fills them in.
func (p *planner) limitFor(id rbac.Identity, namespaces []string) (Limit, bool) {
	isOwnNamespace := slices.Equal(namespaces, []string{id.Namespace})
	var fitting []Limit
	for _, limit := range p.evidence.Limits {
		name, _, _ := strings.Cut(limit.Option, "=")
		takesSeveral := strings.HasPrefix(limit.Value, "[") || strings.HasSuffix(strings.ToLower(name), "s") || p.takesList(id)
		switch {
		case limit.User != id.User:
		case !strings.Contains(limit.Value, NamespacesMark) && isOwnNamespace:
			// A chart's own switch usually turns its cluster-scoped features off too.
			fitting = slices.Insert(fitting, 0, limit)
		case strings.Contains(limit.Value, NamespacesMark) && (len(namespaces) == 1 || takesSeveral):
			fitting = append(fitting, limit.filled(namespaces))
		}
	}
	if len(fitting) == 0 {
		return Limit{}, false
	}
	return fitting[0], true
}

func (p *planner) takesList(id rbac.Identity) bool {
	t := p.runningAs(id)
	return t != nil && t.Namespaces != nil && t.Namespaces.Takes == clients.TakesList
}

func (l Limit) filled(namespaces []string) Limit {
	joined := strings.Join(namespaces, ",")
	l.Option = strings.ReplaceAll(l.Option, NamespacesMark, joined)
	value, _ := json.Marshal(joined) // Strings always marshal.
	if strings.HasPrefix(l.Value, "[") {
		value, _ = json.Marshal(namespaces)
	}
	l.Value = string(value)
	return l
}
