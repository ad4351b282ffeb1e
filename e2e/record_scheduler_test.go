//go:build e2e

package e2e

import (
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// scheduler has a name of its own, so that it leaves other tests' pods alone.
const scheduler = `exec kube-scheduler --secure-port=0 --bind-address=127.0.0.1 --config=/dev/stdin <<END
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection: {kubeconfig: "$KUBECONFIG"}
leaderElection: {resourceNamespace: record-scheduler, resourceName: lock}
profiles: [{schedulerName: recorded}]
END`

func requireScheduling(t *testing.T, namespace string) {
	t.Helper()
	ctx, core := t.Context(), cluster.Admin.CoreV1()
	pod, err := core.Pods(namespace).Create(ctx, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "web-"},
		Spec: corev1.PodSpec{
			SchedulerName: "recorded", Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
			Containers: []corev1.Container{{Name: "main", Image: "web"}},
		},
	}, create)
	must(t, err)
	eventually(t, "the pod to be bound", func() error {
		events, err := core.Events(namespace).List(ctx, metav1.ListOptions{FieldSelector: "reason=Scheduled,involvedObject.name=" + pod.Name})
		if err == nil && len(events.Items) == 0 {
			return errors.New("no event says so")
		}
		return err
	})
	pod, err = core.Pods(namespace).Get(ctx, pod.Name, metav1.GetOptions{})
	must(t, err)
	requireText(t, pod.Spec.NodeName, "record-scheduler")
}

func TestRecordKubeScheduler(t *testing.T) {
	needsKubernetes(t, "1.25", "the scheduler's v1 configuration")
	t.Parallel()
	a := newAccount(t, "record-scheduler", "scheduler")
	apply(t, `{apiVersion: v1, kind: Node, metadata: {name: record-scheduler}, status: {capacity: {pods: "10", cpu: "1", memory: 1Gi}}}`)
	command := []string{"sh", "-c", scheduler}
	recording := startRecording(t, nil, a.recordCommand(command))
	requireScheduling(t, a.namespace)
	manifests := recording.interrupt(t).ok(t)

	asAdmin(t, a.kubectl("delete", "lease", "lock", "--wait=false"))
	a.adopt(t, manifests)
	own := start(t, nil, a.withOwnToken(command)...)
	requireScheduling(t, a.namespace)
	own.interrupt(t)
	a.requireNoDenial(t)
}
