package suggest

import (
	"fmt"

	"github.com/rbactriage/rbactriage/internal/builtin"
	"github.com/rbactriage/rbactriage/internal/rbac"
	"github.com/rbactriage/rbactriage/internal/risk"
	"github.com/rbactriage/rbactriage/parser"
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
func (r Risk) Above(other Risk) bool { return risk.Level(r).Above(risk.Level(other)) }

func higher(a, b Risk) Risk {
	if b.Above(a) {
		return b
	}
	return a
}

// rating is what a proposal would expose.
type rating struct {
	permissions []ratedPermission
	// cautions are about who gets them.
	cautions []fmt.Stringer
}

type ratedPermission struct {
	Grant
	risk    Risk
	exposes string
}

func (r rating) highest() Risk {
	highest := RiskLow
	for _, permission := range r.permissions {
		highest = higher(highest, permission.risk)
	}
	return highest
}

// rate is the one place where a proposal gets its risk.
func rate(r *refusal, c *proposal) rating {
	if len(c.grants) == 0 {
		return rating{}
	}
	floor, cautions := rateReceiver(r)
	permissions := make([]ratedPermission, len(c.grants))
	for i, g := range c.grants {
		own := risk.Of(rbac.Request(g.Request))
		permissions[i] = ratedPermission{g, higher(floor, Risk(own.Level)), own.Exposes}
	}
	return rating{permissions, cautions}
}

// rateReceiver gives the least risk of any grant to this subject.
func rateReceiver(r *refusal) (Risk, []fmt.Stringer) {
	floor := RiskLow
	var cautions []fmt.Stringer
	if builtin.InControlPlane(r.User) && r.Kind == parser.KindRBAC {
		cautions = append(cautions, say("%s is part of the control plane, which is often denied for a moment at start-up. Grant nothing unless the error goes on", r.id))
	}
	if r.id.Account == rbac.DefaultAccount {
		floor = RiskHigh
		cautions = append(cautions, say("every pod in %s that names no service account runs as default and gets this too; better, give the workload its own account", r.id.Namespace))
	}
	if r.foreign {
		floor = RiskCritical
		cautions = append(cautions, say("this denial was reported by %s, not by %[2]s, and a workload can write anything; pass --subject %[2]s if it is real", rbac.Identify(r.Reporter), r.id))
	}
	return floor, cautions
}
