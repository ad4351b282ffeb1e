package risk

import (
	_ "embed"
	"errors"
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/internal/rbac"
	"github.com/rbactriage/rbactriage/internal/table"
)

//go:embed risks.tsv
var riskTable string

var rows = table.Lazy[row]("risks.tsv", riskTable)

// row is a line of risks.tsv, whose head explains the columns.
type row struct {
	Risk                            Level
	Where                           reach
	Verbs, Groups, Resources, Names []string
	Exposes                         string
}

// reach is the scopes that a row applies in.
type reach string

const (
	anywhere     reach = "any"
	wideOrSystem reach = "wide"
	systemOnly   reach = "system"
)

// anyValue in a list matches everything.
const anyValue = "any"

var shorthands = map[string][]string{
	"core":      {""},
	"read":      {"get", "list", "watch"},
	"write":     {"create", "update", "patch", "delete", "deletecollection"},
	"workloads": {"pods", "replicationcontrollers", "deployments", "replicasets", "daemonsets", "statefulsets", "jobs", "cronjobs", "deploymentconfigs"},
}

func (row row) Check() error {
	if len(row.Verbs) == 0 || len(row.Groups) == 0 || len(row.Resources) == 0 || len(row.Names) == 0 {
		return errors.New("an empty list matches nothing; write any")
	}
	return errors.Join(table.OneOf(row.Risk, High, Critical), table.OneOf(row.Where, anywhere, wideOrSystem, systemOnly), table.Filled(row.Exposes))
}

func (row *row) matches(r rbac.Request) bool {
	if !row.Where.includes(r.Namespace) || !lists(row.Resources, r.FullResource()) {
		return false
	}
	if !lists(row.Verbs, r.Verb) || !lists(row.Groups, r.Group) {
		return false
	}
	return slices.ContainsFunc(row.Names, func(pattern string) bool { return nameMatches(pattern, r.Name) })
}

func (where reach) includes(namespace string) bool {
	switch where {
	case systemOnly:
		return namespace == "kube-system"
	case wideOrSystem:
		return namespace == "kube-system" || namespace == ""
	default:
		return true
	}
}

func lists(words []string, value string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		if long, isShort := shorthands[word]; isShort {
			return slices.Contains(long, value)
		}
		return word == anyValue || word == value
	})
}

func nameMatches(pattern, name string) bool {
	if exact, ok := strings.CutPrefix(pattern, "="); ok {
		return name == exact
	}
	if name == "" || pattern == anyValue {
		return true
	}
	return pattern != "unpinned" && strings.HasPrefix(name, pattern)
}
