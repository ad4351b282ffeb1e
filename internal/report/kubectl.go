package report

import (
	"strings"

	"github.com/rbactriage/rbactriage/suggest"
)

// kubectlCommands writes a shell script. `kubectl create role` cannot express
// several rules, and rejects kinds that discovery does not list, so each command
// applies a manifest. The quoted delimiter keeps the shell from expanding
// anything in it, and no line of a manifest can equal the delimiter.
func kubectlCommands(plan suggest.Plan) string {
	var out strings.Builder
	apply := func(objects []suggest.Object) string {
		if len(objects) == 0 {
			return ""
		}
		return "kubectl apply -f - <<'EOF'\n" + Manifests(objects) + "EOF\n"
	}
	for i, s := range sections(plan) {
		if i > 0 {
			out.WriteString("\n")
		}
		s.comment(&out, "# ")
		out.WriteString(apply(s.objects) + indented(apply(s.fix.Withheld), "# "))
	}
	return out.String()
}
