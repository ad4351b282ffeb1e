package suggest

import "github.com/rbactriage/rbactriage/parser"

// switches are well-known denials that a setting makes go away, by RESOURCE[.GROUP].
var switches = map[string]string{
	"flowschemas.flowcontrol.apiserver.k8s.io":                 priorityAndFairness,
	"prioritylevelconfigurations.flowcontrol.apiserver.k8s.io": priorityAndFairness,
}

const priorityAndFairness = "If this is an aggregated API server or webhook built on k8s.io/apiserver, it needs no grant once started with --enable-priority-and-fairness=false."

// hints are what else is worth knowing before a grant is applied.
func (p *planner) hints(x *problem) []string {
	var hints []string
	if hint, ok := switches[x.denied[0].groupResource()]; ok && !x.id.inControlPlane() {
		hints = append(hints, hint)
	}
	if x.Caller == parser.CallerLeaderElection && x.Lock == "" && !p.Exact {
		hints = append(hints, "Leader election also renews its lock, but this message does not name it. Run rbactriage again on the next error.")
	}
	if containsFold(x.Reason, "requires one of") {
		hints = append(hints, "On GKE, the IAM permission that the message names would work too.")
	}
	return hints
}

// cautions apply to any grant to a subject.
func cautions(x *problem) (Risk, []string) {
	risk, warnings := RiskLow, []string(nil)
	if x.id.inControlPlane() && x.Kind == parser.KindRBAC {
		warnings = append(warnings, x.id.String()+" is part of the control plane, which is often denied for a moment at start-up. Grant nothing unless the error goes on")
	}
	if x.id.account == "default" {
		risk = RiskHigh
		warnings = append(warnings, "every pod in "+x.id.namespace+" that names no service account runs as default and gets this too; better, give the workload its own account")
	}
	if x.foreign {
		risk = RiskCritical
		warnings = append(warnings, "this denial was reported by "+identify(x.Reporter).String()+", not by "+x.id.String()+", and a workload can write anything; pass --subject "+x.id.String()+" if it is real")
	}
	return risk, warnings
}
