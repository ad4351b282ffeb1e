package suggest

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/rbactriage/rbactriage/internal/builtin"
)

//go:embed operators.tsv
var operatorTable string

// capacity is how many namespaces an operator's option accepts.
type capacity string

const (
	takesList capacity = "list"
	takesOwn  capacity = "own"
)

type operator struct {
	name           string
	accounts, apis []string
	takes          capacity
	setting        string
}

var operators = sync.OnceValue(func() []operator {
	list := func(field string) []string { return strings.FieldsFunc(field, func(r rune) bool { return r == ',' }) }
	var all []operator
	for f := range builtin.Rows(operatorTable) {
		all = append(all, operator{f[0], list(f[1]), list(f[2]), capacity(f[3]), f[4]})
	}
	return all
})

// operatorMatch is the operator that a subject seems to be, if any.
type operatorMatch struct {
	*operator
	// byAPI says that only the API it reads points to it. Other programs read that API too.
	byAPI bool
}

func (p *planner) operatorOf(id identity) operatorMatch {
	return remembered(&p.about(id).operator, func() operatorMatch {
		var byAPI []*operator
		for i := range operators() {
			o := &operators()[i]
			if slices.ContainsFunc(o.accounts, func(part string) bool { return strings.Contains(id.account, part) }) {
				return operatorMatch{operator: o}
			}
			if slices.ContainsFunc(p.bySubject[id.user], o.serves) {
				byAPI = append(byAPI, o)
			}
		}
		if len(byAPI) == 1 {
			return operatorMatch{operator: byAPI[0], byAPI: true}
		}
		return operatorMatch{}
	})
}

func (o *operator) serves(x *problem) bool {
	name := "." + x.Resource + "." + x.Group
	return slices.ContainsFunc(o.apis, func(api string) bool { return strings.HasSuffix(name, "."+api) })
}

// limitSteps says how to limit a subject to namespaces, which may not be known yet.
func (p *planner) limitSteps(id identity, namespaces []string) (steps, assumptions []string) {
	value := strings.Join(namespaces, ",")
	if value == "" {
		value = "NAMESPACE"
	}
	o := p.operatorOf(id)
	set := func(value string) string { return strings.ReplaceAll(o.setting, "%NS", value) }
	switch {
	case id.account == "":
		return []string{"Ask for one namespace at a time (kubectl -n, not -A), or set the tool's namespace option."}, nil
	case o.operator == nil:
		steps = []string{"Set its namespace option. Operator SDK projects read WATCH_NAMESPACE=" + value + "; with controller-runtime, set cache.Options.DefaultNamespaces."}
	case o.takes == takesOwn:
		steps = []string{fmt.Sprintf("%s can only be limited to the namespace it runs in: start it with %s.", o.name, o.setting)}
	case o.takes != takesList && len(namespaces) > 1:
		steps = []string{fmt.Sprintf("%s takes a single namespace, so run one instance for each, such as with %s.", o.name, set(namespaces[0]))}
	default:
		steps = []string{fmt.Sprintf("For %s, set %s.", o.name, set(value))}
	}
	if o.byAPI {
		assumptions = []string{"it is " + o.name + ", going by the API it reads"}
	}
	if workloads := p.workloadsOf(id); len(workloads) > 0 {
		steps = append(steps, "It runs as "+listed(workloads, ", ")+".")
	}
	return steps, assumptions
}
