//go:build e2e

package e2e

import (
	"errors"
	"os"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestRecordTheControllerInOneRound(t *testing.T) {
	t.Parallel()
	a := newAccount(t, "record-controller", "controller")
	apply(t, "{apiVersion: v1, kind: Service, metadata: {name: web, namespace: record-controller}, spec: {clusterIP: None}}")
	env := []string{controllerNamespaceEnv + "=" + a.namespace}
	controller := []string{"sh", "-c", controllerEnv + `=$KUBECONFIG exec "$0"`, os.Args[0]}
	awaitReconciles := func(log *output, count int) {
		eventually(t, "the controller to reconcile", func() error {
			if text := log.String(); strings.Count(text, "reconciled") < count {
				return errors.New(text)
			}
			return nil
		})
	}

	recording := startRecording(t, env, a.recordCommand(controller))
	awaitReconciles(&recording.stderr, 1)
	eventually(t, "an event", func() error {
		events, err := cluster.Admin.CoreV1().Events(a.namespace).List(t.Context(), metav1.ListOptions{})
		if err == nil && len(events.Items) == 0 {
			return errors.New("there is none")
		}
		return err
	})
	recorded := recording.interrupt(t)
	if strings.Contains(recorded.stderr, "forbidden") {
		t.Errorf("a denial reached the controller:\n%s", recorded.stderr)
	}

	asAdmin(t, a.kubectl("delete", "leases,events", "--all", "--wait=false"))
	a.adopt(t, recorded.ok(t))
	// The recording saw streaming lists, which need only watch. The role must also do where informers list.
	own := start(t, append(env, "KUBE_FEATURE_WatchListClient=false"), a.withOwnToken(controller)...)
	awaitReconciles(&own.stderr, 5)
	own.interrupt(t)
	a.requireNoDenial(t)
}
