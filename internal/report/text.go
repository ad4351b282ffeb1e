package report

import (
	"fmt"
	"strings"

	"github.com/rbactriage/rbactriage/internal/safe"
	"github.com/rbactriage/rbactriage/suggest"
)

// text is for reading: the denials, the cause, the fix, then the alternatives.
func text(plan suggest.Plan) string {
	findings := map[string]*suggest.Finding{}
	for i := range plan.Findings {
		findings[plan.Findings[i].ID] = &plan.Findings[i]
	}
	var out strings.Builder
	for i, s := range sections(plan) {
		if i > 0 {
			out.WriteString("\n")
		}
		for _, id := range s.fix.Findings {
			f := findings[id]
			fmt.Fprintf(&out, "%s (%dx, first at %s:%d)\n", Headline(&f.Finding), f.Count, safe.Line(f.Source), f.Line)
		}
		fmt.Fprintf(&out, "  Cause: %s. Fix: %s. Risk: %s.\n", s.fix.Cause, s.fix.Remedy, s.fix.Risk)
		describeFix(&out, s.fix, "  ")
		for _, other := range s.alternatives {
			fmt.Fprintf(&out, "  Alternative (%s, %s risk):\n", other.Remedy, other.Risk)
			describeFix(&out, other, "    ")
		}
	}
	return out.String() + hintText(plan)
}

func describeFix(out *strings.Builder, fix *suggest.Fix, indent string) {
	for _, line := range Explain(fix) {
		wrap(out, indent, line)
	}
	for _, g := range fix.Grants {
		out.WriteString(indent + "+ " + safe.Line(Permission(g.Request)) + "\n")
	}
}

// Permission words a request with its scope.
func Permission(r suggest.Request) string {
	if r.Namespace == "" {
		return r.String() + " cluster-wide"
	}
	return r.String() + " in " + r.Namespace
}
