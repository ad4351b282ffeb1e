//go:build e2e

package e2e

import (
	"context"
	"sync"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// playControllers stands in for the controller manager in one namespace: each Deployment becomes ready, and each Job completes.
func playControllers(t testing.TB, namespace string) {
	t.Helper()
	ctx := t.Context()
	// Any other version waits for the watch cache.
	fromCache := metav1.ListOptions{ResourceVersion: "0"}
	deployments, err := cluster.Admin.AppsV1().Deployments(namespace).Watch(ctx, fromCache)
	must(t, err)
	jobs, err := cluster.Admin.BatchV1().Jobs(namespace).Watch(ctx, fromCache)
	must(t, err)

	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	report := func(err error) {
		isStale := apierrors.IsConflict(err) || apierrors.IsNotFound(err)
		if err != nil && !isStale && ctx.Err() == nil {
			t.Errorf("playing a controller: %v", err)
		}
	}
	running.Go(func() {
		for event := range deployments.ResultChan() {
			if d, ok := event.Object.(*appsv1.Deployment); ok && d.Status.ObservedGeneration != d.Generation {
				report(rollOut(ctx, d))
			}
		}
	})
	running.Go(func() {
		for event := range jobs.ResultChan() {
			if job, ok := event.Object.(*batchv1.Job); ok && job.Status.CompletionTime == nil {
				report(completeJob(ctx, job))
			}
		}
	})
}

// rollOut makes a ReplicaSet too, which is where Helm 3 looks for readiness.
func rollOut(ctx context.Context, d *appsv1.Deployment) error {
	sets := cluster.Admin.AppsV1().ReplicaSets(d.Namespace)
	set, err := sets.Create(ctx, &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			GenerateName: d.Name + "-", Labels: d.Spec.Template.Labels,
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(d, appsv1.SchemeGroupVersion.WithKind("Deployment"))},
		},
		Spec: appsv1.ReplicaSetSpec{Selector: d.Spec.Selector, Template: d.Spec.Template},
	}, create)
	if err != nil {
		return err
	}
	set.Status = appsv1.ReplicaSetStatus{ObservedGeneration: set.Generation, Replicas: 1, FullyLabeledReplicas: 1, ReadyReplicas: 1, AvailableReplicas: 1}
	if _, err := sets.UpdateStatus(ctx, set, metav1.UpdateOptions{}); err != nil {
		return err
	}
	d.Status = appsv1.DeploymentStatus{
		ObservedGeneration: d.Generation, Replicas: 1, UpdatedReplicas: 1, ReadyReplicas: 1, AvailableReplicas: 1,
		Conditions: []appsv1.DeploymentCondition{
			{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue},
			{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: "NewReplicaSetAvailable"},
		},
	}
	return errorOf(cluster.Admin.AppsV1().Deployments(d.Namespace).UpdateStatus(ctx, d, metav1.UpdateOptions{}))
}

func completeJob(ctx context.Context, job *batchv1.Job) error {
	now := metav1.Now()
	job.Status = batchv1.JobStatus{
		StartTime: &now, CompletionTime: &now, Succeeded: 1,
		Conditions: []batchv1.JobCondition{
			{Type: batchv1.JobSuccessCriteriaMet, Status: corev1.ConditionTrue},
			{Type: batchv1.JobComplete, Status: corev1.ConditionTrue},
		},
	}
	return errorOf(cluster.Admin.BatchV1().Jobs(job.Namespace).UpdateStatus(ctx, job, metav1.UpdateOptions{}))
}
