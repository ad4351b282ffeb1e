package pods

import (
	"slices"
	"testing"
)

func TestParseTargets(t *testing.T) {
	for arg, want := range map[string]workloadKind{
		"op": kindPod, "po/op": kindPod, "pods/op": kindPod,
		"deploy/op": kindDeployment, "Deployment/op": kindDeployment, "deployments.apps/op": kindDeployment,
		"sts/op": kindStatefulSet, "ds/op": kindDaemonSet, "rs/op": kindReplicaSet,
		"job/op": kindJob, "jobs.v1.batch/op": kindJob, "cj/op": kindCronJob, "cronjob/op": kindCronJob,
	} {
		got, err := ParseTargets([]string{arg})
		if !slices.Equal(got, []Target{{kind: want, name: "op"}}) || err != nil {
			t.Errorf("%s: got %v, %v, want a %s", arg, got, err, want)
		}
	}
	for _, arg := range []string{"", "deploy/", "/op", "svc/op"} {
		got, err := ParseTargets([]string{arg})
		if err == nil {
			t.Errorf("%q was read as %v", arg, got)
		}
	}
}
