// Package clients holds what is known of well-known operators, as checked data.
package clients

import (
	_ "embed"
	"errors"
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/internal/table"
)

//go:embed operators.tsv
var operatorTable string

var operators = table.Lazy[Operator]("operators.tsv", operatorTable)

// Operator is a line of operators.tsv, whose head explains the columns.
type Operator struct {
	Name           string
	Accounts, APIs []string
	Takes          Capacity
	Setting        string
}

// Capacity is how many namespaces an operator's option accepts.
type Capacity string

// The capacities.
const (
	TakesList Capacity = "list"
	TakesOne  Capacity = "one"
	// TakesOwn is for an operator that can be limited only to the namespace that it runs in.
	TakesOwn Capacity = "own"
)

const namespaceMark = "%NS"

// Check implements table.Row.
func (o Operator) Check() error {
	if strings.Contains(o.Setting, namespaceMark) == (o.Takes == TakesOwn) {
		return errors.New("a setting has " + namespaceMark + " unless it takes only its own namespace")
	}
	return errors.Join(table.Filled(o.Name, o.Setting), table.OneOf(o.Takes, TakesList, TakesOne, TakesOwn))
}

// SettingFor gives the option that limits it to a namespace, or to a comma-separated list of them.
func (o *Operator) SettingFor(namespaces string) string {
	return strings.ReplaceAll(o.Setting, namespaceMark, namespaces)
}

// RunningAs finds the operator whose service account has such a name, or nil.
func RunningAs(account string) *Operator {
	for i := range operators() {
		o := &operators()[i]
		if slices.ContainsFunc(o.Accounts, func(part string) bool { return strings.Contains(account, part) }) {
			return o
		}
	}
	return nil
}

// Serving finds the operators whose own API has this kind.
func Serving(group, resource string) []*Operator {
	name := "." + resource + "." + group
	var found []*Operator
	for i := range operators() {
		o := &operators()[i]
		if slices.ContainsFunc(o.APIs, func(api string) bool { return strings.HasSuffix(name, "."+api) }) {
			found = append(found, o)
		}
	}
	return found
}
