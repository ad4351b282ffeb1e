package suggest

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/rbactriage/rbactriage/internal/builtin"
	"github.com/rbactriage/rbactriage/internal/rbac"
)

// ValidateName reports whether [Options.Name] can be used.
func ValidateName(name string) error {
	isKubernetesOwn := slices.ContainsFunc(builtin.Roles(), func(role builtin.Role) bool { return role.Name == name })
	switch {
	case name == "":
		return nil
	case len(validation.IsDNS1123Label(name)) > 0:
		return fmt.Errorf("--name %q must be at most 63 lower-case letters, digits and dashes", name)
	case isKubernetesOwn || among(name, "cluster-admin", "admin", "edit", "view"):
		return fmt.Errorf("--name %s would replace one of Kubernetes' own roles", name)
	}
	return nil
}

// namer gives bundles the name that the user chose, with a suffix where two would share it.
type namer struct {
	name            string
	severalSubjects bool
}

func namerFor(name string, bundles []Bundle) namer {
	isAnothers := func(b Bundle) bool { return b.Subject != bundles[0].Subject }
	return namer{name, slices.ContainsFunc(bundles, isAnothers)}
}

func (n namer) nameOf(key bundleKey) string {
	name := n.name
	if name == "" {
		return ""
	}
	if n.severalSubjects {
		name += "-" + subjectLabel(rbac.Identify(key.user))
	}
	switch {
	case key.readyRole.name != "":
		name += "-" + slug(key.readyRole.name, len(key.readyRole.name))
	case key.withheld:
		name += "-withheld"
	case key.critical:
		name += "-critical"
	}
	return name
}

// warnOfName tells each fix that takes the chosen name what that costs.
func (k *knowledge) warnOfName(plan Plan) {
	if plan.name == "" {
		return
	}
	for _, bundle := range plan.BareBundles() {
		object := bundle.MakeObjects()[0]
		warning := fmt.Sprintf("kubectl apply replaces an earlier role or binding named %s, and takes away what only that one gave", object.Metadata.Name)
		if k.hasRole(object) {
			warning = fmt.Sprintf("%s exists already: kubectl apply replaces its rules, and takes away what only they gave", object)
		}
		fix := &plan.Fixes[bundle.Fixes[0]]
		fix.Warnings = appendNew(fix.Warnings, warning)
	}
}

func (k *knowledge) hasRole(object Object) bool {
	return slices.ContainsFunc(k.evidence.Roles, func(role Role) bool {
		return role.Kind == object.Kind && role.Name == object.Metadata.Name && role.Namespace == object.Metadata.Namespace
	})
}
