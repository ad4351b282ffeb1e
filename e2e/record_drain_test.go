//go:build e2e

package e2e

import (
	"testing"
)

func TestRecordDrain(t *testing.T) {
	t.Parallel()
	a := newAccount(t, "record-drain", "drainer")
	apply(t, "{apiVersion: v1, kind: Node, metadata: {name: record-drain}}")
	// With no grace period, a pod goes without a kubelet's help.
	const pod = `{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: record-drain},
  spec: {nodeName: record-drain, terminationGracePeriodSeconds: 0, containers: [{name: main, image: web}]}}`
	drain := a.kubectl("drain", "record-drain", "--force", "--timeout=1m")
	apply(t, pod)
	recorded := a.record(t, drain)
	recorded.expect(t, 0, "pod/web evicted")

	asAdmin(t, a.kubectl("uncordon", "record-drain"))
	apply(t, pod)
	a.adopt(t, recorded.stdout)
	requireText(t, a.passes(t, drain), "pod/web evicted")
}
