package suggest

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/rbactriage/rbactriage/internal/builtin"
)

// Risk is how much a grant exposes.
type Risk string

// The risks, in rising order.
const (
	RiskLow      Risk = "low"
	RiskHigh     Risk = "high"
	RiskCritical Risk = "critical"
)

// Above reports whether r is the greater risk.
func (r Risk) Above(other Risk) bool {
	order := []Risk{RiskLow, RiskHigh, RiskCritical}
	return slices.Index(order, r) > slices.Index(order, other)
}

//go:embed risks.tsv
var riskTable string

type riskRow struct {
	risk                            Risk
	where                           string
	verbs, groups, resources, names []string
	exposes                         string
}

var riskShorthands = map[string][]string{
	"any":       nil,
	"core":      {""},
	"read":      {"get", "list", "watch"},
	"write":     {"create", "update", "patch", "delete", "deletecollection"},
	"workloads": {"pods", "replicationcontrollers", "deployments", "replicasets", "daemonsets", "statefulsets", "jobs", "cronjobs", "deploymentconfigs"},
}

var riskRows = sync.OnceValue(func() []riskRow {
	expand := func(field string) (values []string) {
		for word := range strings.SplitSeq(field, ",") {
			if long, ok := riskShorthands[word]; ok {
				values = append(values, long...)
			} else {
				values = append(values, word)
			}
		}
		return values
	}
	var rows []riskRow
	for f := range builtin.Rows(riskTable) {
		rows = append(rows, riskRow{Risk(f[0]), f[1], expand(f[2]), expand(f[3]), expand(f[4]), expand(f[5]), f[6]})
	}
	return rows
})

// riskOf rates one permission and says what it exposes.
func riskOf(r Request) (Risk, string) {
	switch {
	case strings.Contains(r.Verb+r.Group+r.Resource+r.Subresource+r.Path, "*") || r.Resource == "signers" && strings.HasSuffix(r.Name, "*"):
		return RiskCritical, "a * in a rule is a wildcard, which covers far more than one request"
	case strings.HasPrefix(r.Verb, "impersonate"):
		return RiskCritical, "impersonation lets it act with all of another identity's rights"
	}
	for _, row := range riskRows() {
		if row.matches(r) {
			return row.risk, row.exposes
		}
	}
	return RiskLow, ""
}

func (row *riskRow) matches(r Request) bool {
	has := func(values []string, value string) bool { return values == nil || slices.Contains(values, value) }
	system := r.Namespace == "kube-system"
	return has(row.verbs, r.Verb) && has(row.groups, r.Group) && has(row.resources, r.fullResource()) &&
		(row.where == "any" || system || row.where == "wide" && r.Namespace == "") &&
		(row.names == nil || slices.ContainsFunc(row.names, func(pattern string) bool {
			if exact, ok := strings.CutPrefix(pattern, "="); ok {
				return r.Name == exact
			}
			return r.Name == "" || pattern != "unpinned" && strings.HasPrefix(r.Name, pattern)
		}))
}
