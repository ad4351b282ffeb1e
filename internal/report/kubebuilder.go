package report

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rbactriage/rbactriage/suggest"
)

// kubebuilderMarkers writes Go comments from which controller-gen makes the same permissions.
func kubebuilderMarkers(plan suggest.Plan) string {
	var out strings.Builder
	for i, s := range sections(plan) {
		if i > 0 {
			out.WriteString("\n")
		}
		// Text from the log must not be able to pass for a marker, whose line starts with a plus.
		s.comment(&out, "// | ")
		lead := "// "
		if len(s.fix.Withheld) > 0 {
			lead = "// | withheld: "
		}
		byNamespace := map[string][]suggest.Grant{}
		for _, g := range s.fix.Grants {
			byNamespace[g.Namespace] = append(byNamespace[g.Namespace], g)
		}
		for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
			for _, rule := range suggest.Rules(byNamespace[namespace]) {
				var arguments []string
				for _, f := range ruleFields(rule) {
					arguments = append(arguments, f.marker+"="+markerValues(f.values...))
				}
				if namespace != "" {
					arguments = append(arguments, "namespace="+markerValues(namespace))
				}
				out.WriteString(lead + "+kubebuilder:rbac:" + strings.Join(arguments, ",") + "\n")
			}
		}
	}
	return out.String()
}

func markerValues(values ...string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		if quoted[i] = value; !isPlain(value, "-./") {
			quoted[i] = strconv.Quote(value)
		}
	}
	return strings.Join(quoted, ";")
}
