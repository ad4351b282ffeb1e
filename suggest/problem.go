package suggest

import (
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/parser"
)

// problem is a finding with its gaps filled, and the requests that it stands for.
type problem struct {
	parser.Finding
	choice Choice
	facts  Facts
	id     identity
	// denied are the requests that were refused. They are complete only if needs is empty.
	denied []Request
	needs  []string
	// explanation says how a denial that does not name these requests comes down to them.
	explanation string
	steps       []string
	// alternatives are the fixes peculiar to the finding's kind.
	alternatives []proposal
	// correction is set if the role being written is itself at fault.
	correction *proposal
	risk       Risk
	// foreign says that another identity's pod reported this denial, and the user did not vouch for it.
	foreign bool
}

// requestReaders work out the denied requests, for the kinds that a grant can fix.
var requestReaders = map[parser.Kind]func(*planner, *problem){
	parser.KindRBAC:            readAuthorizerDenial,
	parser.KindOpaque:          readOpaque,
	parser.KindEscalation:      readEscalation,
	parser.KindOwnerFinalizers: readOwnerFinalizers,
	parser.KindOwnerDelete:     readOwnerDelete,
	parser.KindSigner:          readSigner,
}

func (p *planner) newProblem(f parser.Finding) *problem {
	x := &problem{Finding: f, choice: p.Choices[f.ID], risk: RiskLow}
	x.Assumptions = slices.Clone(f.Assumptions)
	x.facts = x.choice.over(p.Facts)
	if x.facts.Subject != "" && !identify(x.User).usable() {
		x.User = userNamed(x.facts.Subject, p.users)
	}
	x.foreign = f.Reporter != "" && f.User != "" && f.Reporter != f.User && userNamed(x.facts.Subject, p.users) != f.User
	if x.Kind != parser.KindRBAC && x.Kind != parser.KindOwnerScope {
		x.takeNamespace()
	}
	if read, ok := requestReaders[x.Kind]; ok {
		read(p, x)
		if !identify(x.User).usable() {
			x.needs = slices.Insert(x.needs, 0, needSubject)
		}
	}
	x.id = identify(x.User)
	for i := range x.denied {
		x.denied[i].User = x.User
	}
	return x
}

// takeNamespace settles the namespace of a kind whose message does not give one.
func (x *problem) takeNamespace() {
	reporter := identify(x.Reporter)
	switch {
	case x.Kind == parser.KindNamespaceTerminating || x.Kind == parser.KindServiceAccountMissing:
	case x.facts.Namespace != "" || x.facts.ClusterWide:
		x.Namespace = x.facts.Namespace
		x.unassume("the namespace is")
	case x.Namespace != "" && !validNamespace(x.Namespace):
		x.Namespace = ""
		x.unassume("the namespace is")
	case x.Namespace == "" && reporter.namespace != "":
		x.Namespace = reporter.namespace
		x.assume("the namespace is " + x.Namespace + ", the pod's own")
	}
}

// assumeSubject names the caller of a message that does not, if the log leaves only one candidate.
func (p *planner) assumeSubject(x *problem) {
	switch accounts := p.accountsBySource[x.Source]; {
	case x.User != "":
	case identify(x.Reporter).account != "":
		x.User = x.Reporter
		x.assume("the caller is " + identify(x.User).String() + ", the pod's service account")
	case len(accounts) == 1:
		x.User = accounts[0]
		x.assume("the caller is " + identify(x.User).String() + ", the only service account in this log's denials")
	}
}

// needScope asks for the namespace, unless the grant is known to be cluster-wide.
func (x *problem) needScope(clusterWide bool) (namespace string) {
	if clusterWide {
		x.unassume("the namespace is")
		return ""
	}
	if x.Namespace == "" && !x.facts.ClusterWide {
		x.need(needNamespace)
	}
	return x.Namespace
}

func (x *problem) need(flag string) { x.needs = appendNew(x.needs, flag) }

func (x *problem) assume(fact string) { x.Assumptions = appendNew(x.Assumptions, fact) }

func (x *problem) unassume(prefix string) {
	x.Assumptions = slices.DeleteFunc(x.Assumptions, func(fact string) bool { return strings.HasPrefix(fact, prefix) })
}

// deny records a request once for each name that it was seen with.
func (x *problem) deny(r Request) {
	names := x.Names
	if len(names) == 0 {
		names = []string{x.Name}
	}
	for _, name := range names {
		if isPlaceholder(name) && (!x.NameVaries() || len(names) == 1 && !strings.HasPrefix(x.Resource, "pods")) {
			x.need(needWholeMessage)
		}
		x.denied = append(x.denied, r.with(r.Verb, name))
	}
}

func readAuthorizerDenial(_ *planner, x *problem) {
	if x.Lacks(parser.PartScope) && x.Path == "" || isPlaceholder(x.Namespace) && !strings.ContainsAny(x.Namespace, "{$") {
		if x.facts.Namespace == "" && !x.facts.ClusterWide {
			x.need(needNamespace)
		} else {
			x.Namespace = x.facts.Namespace
		}
	}
	if x.Lacks(parser.PartRequest) || isGarbled(x.Verb, x.Group, x.Resource, x.Subresource) || isPlaceholder(x.Path) {
		x.need(needWholeMessage)
	}
	r := Request{Verb: x.Verb, Group: x.Group, Resource: x.Resource, Subresource: x.Subresource, Namespace: x.Namespace, Path: x.Path}
	if x.Lacks(parser.PartName) && !r.isListOrWatch() && (x.Verb != "create" || x.Subresource != "") {
		if r.dangerousUnpinned() {
			x.need(needWholeMessage)
		} else {
			x.assume("it needs every such object: the part of the message that names one is missing")
		}
	}
	x.deny(r)
}

func (x *problem) result() Finding {
	f := Finding{Finding: x.Finding, Needs: x.needs, Risk: x.risk}
	if len(x.needs) == 0 {
		f.Requests = x.denied
	}
	return f
}
