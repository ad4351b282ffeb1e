package suggest

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// Options adjust [Suggest]. The zero value gives the defaults.
type Options struct {
	// Exact grants only what was denied, and pins every name that can be pinned.
	Exact bool
	// AllowCritical puts critical grants in [Fix.Objects].
	AllowCritical bool
	// Facts apply to every finding. Their Subject also leaves out others' findings.
	Facts
	Evidence Evidence
	// Choices are decisions about single findings, by ID.
	Choices map[string]Choice
}

// Facts are what the user knows and a message may not say.
type Facts struct {
	// Subject is a user, or a service account as NAMESPACE:NAME.
	Subject string
	// Namespace, or else ClusterWide, is the scope where a message omits it.
	Namespace   string
	ClusterWide bool
	// Owner is the owner's type, as RESOURCE[.GROUP].
	Owner string
	// WatchNamespaces are the namespaces that the workload will be limited to.
	WatchNamespaces []string
}

// Choice overrides the options for one finding.
type Choice struct {
	Facts
	// Variant is the fix to recommend.
	Variant       Variant
	AllowCritical bool
	// Skip leaves the finding without a recommended fix.
	Skip bool
}

// Validate reports values that cannot be right, naming their flags.
func (f Facts) Validate() error {
	var errs []error
	// One colon may also be a user such as oidc:amy@example.com, which only the input can tell.
	halfAnAccount := strings.HasPrefix(f.Subject, ":") || strings.HasSuffix(f.Subject, ":")
	if f.Subject != "" && (halfAnAccount || !identify(f.Subject).usable()) {
		errs = append(errs, fmt.Errorf("--subject %q is neither a user nor a service account written NAMESPACE:NAME", f.Subject))
	}
	if f.Namespace != "" && !validNamespace(f.Namespace) {
		errs = append(errs, fmt.Errorf("-n %q is not a valid namespace name", f.Namespace))
	}
	for _, namespace := range f.WatchNamespaces {
		if !validNamespace(namespace) {
			errs = append(errs, fmt.Errorf("--watch-namespace %q is not a valid namespace name", namespace))
		}
	}
	if f.Owner != "" && len(validation.IsDNS1123Subdomain(strings.ToLower(f.Owner))) > 0 {
		errs = append(errs, fmt.Errorf("--owner %q is not RESOURCE[.GROUP], such as deployments.apps", f.Owner))
	}
	return errors.Join(errs...)
}

func (f Facts) over(base Facts) Facts {
	if f.Subject == "" {
		f.Subject = base.Subject
	}
	if f.Namespace == "" && !f.ClusterWide {
		f.Namespace, f.ClusterWide = base.Namespace, base.ClusterWide
	}
	if f.Owner == "" {
		f.Owner = base.Owner
	}
	if len(f.WatchNamespaces) == 0 {
		f.WatchNamespaces = base.WatchNamespaces
	}
	return f
}

func validNamespace(name string) bool { return len(validation.IsDNS1123Label(name)) == 0 }
