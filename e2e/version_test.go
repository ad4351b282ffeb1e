//go:build e2e

package e2e

import (
	"testing"

	"k8s.io/apimachinery/pkg/util/version"
)

// serverIsSince reports whether the server is at least a version, such as 1.21.
func serverIsSince(t testing.TB, oldest string) bool {
	t.Helper()
	info, err := cluster.Admin.Discovery().ServerVersion()
	must(t, err)
	return version.MustParseGeneric(info.GitVersion).AtLeast(version.MustParseGeneric(oldest))
}

// needsKubernetes skips a test of something that an older server lacks. CI's server lacks nothing, and a skip fails CI.
func needsKubernetes(t testing.TB, oldest, feature string) {
	t.Helper()
	if !serverIsSince(t, oldest) {
		t.Skipf("%s needs Kubernetes %s", feature, oldest)
	}
}
