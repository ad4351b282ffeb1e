package pods

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/kubernetes"
)

// workloadKind is a kind that a Target may name.
type workloadKind string

const (
	kindPod         workloadKind = "Pod"
	kindDeployment  workloadKind = "Deployment"
	kindStatefulSet workloadKind = "StatefulSet"
	kindDaemonSet   workloadKind = "DaemonSet"
	kindReplicaSet  workloadKind = "ReplicaSet"
	kindJob         workloadKind = "Job"
	kindCronJob     workloadKind = "CronJob"
)

var shortNames = map[workloadKind]string{
	kindPod: "po", kindDeployment: "deploy", kindStatefulSet: "sts", kindDaemonSet: "ds", kindReplicaSet: "rs", kindJob: "job", kindCronJob: "cj",
}

// Target is a pod, or a workload whose pods are wanted.
type Target struct {
	kind            workloadKind
	namespace, name string
}

// ParseTargets reads POD and TYPE/NAME arguments.
func ParseTargets(args []string) ([]Target, error) {
	var targets []Target
	for _, arg := range args {
		typeName, name, typed := strings.Cut(arg, "/")
		if !typed {
			typeName, name = "pod", arg
		}
		typeName, _, _ = strings.Cut(strings.ToLower(typeName), ".")
		target := Target{name: name}
		for kind, short := range shortNames {
			if typeName == short || strings.TrimSuffix(typeName, "s") == strings.ToLower(string(kind)) {
				target.kind = kind
			}
		}
		if target.kind == "" || name == "" {
			return nil, fmt.Errorf("%q is not a pod or TYPE/NAME, where TYPE is deploy, sts, ds, rs, job or cronjob", arg)
		}
		targets = append(targets, target)
	}
	return targets, nil
}

// workload is what decides whether an object's pods and events are wanted.
type workload struct {
	owner    Target
	selector *metav1.LabelSelector
	// pod is the pod itself, or the template.
	podLabels labels.Set
	account   string
}

func newWorkload(meta *metav1.ObjectMeta, selector *metav1.LabelSelector, pod *corev1.PodTemplateSpec) workload {
	w := workload{selector: selector, podLabels: pod.Labels, account: accountOf(meta.Namespace, &pod.Spec)}
	if len(meta.OwnerReferences) > 0 {
		owner := meta.OwnerReferences[max(0, slices.IndexFunc(meta.OwnerReferences, func(o metav1.OwnerReference) bool { return o.Controller != nil && *o.Controller }))]
		w.owner = Target{workloadKind(owner.Kind), meta.Namespace, owner.Name}
	}
	return w
}

func podWorkload(pod *corev1.Pod) workload {
	return newWorkload(&pod.ObjectMeta, nil, &corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec})
}

func accountOf(namespace string, spec *corev1.PodSpec) string {
	name := spec.ServiceAccountName
	if name == "" {
		name = "default"
	}
	return "system:serviceaccount:" + namespace + ":" + name
}

// workloads looks objects up, and remembers them.
type workloads struct {
	client kubernetes.Interface
	mu     sync.Mutex
	known  map[Target]workload
}

func (w *workloads) get(ctx context.Context, t Target) (workload, error) {
	const remembered = 10_000
	w.mu.Lock()
	defer w.mu.Unlock()
	if found, ok := w.known[t]; ok {
		return found, nil
	}
	found, err := w.fetch(ctx, t)
	if err == nil {
		if w.known == nil || len(w.known) == remembered {
			w.known = map[Target]workload{}
		}
		w.known[t] = found
	}
	return found, err
}

// fetch returns a zero workload for a kind that runs no pods, and with an error.
func (w *workloads) fetch(ctx context.Context, t Target) (workload, error) {
	apps, batch, get := w.client.AppsV1(), w.client.BatchV1(), metav1.GetOptions{}
	switch t.kind {
	case kindPod:
		o, err := w.client.CoreV1().Pods(t.namespace).Get(ctx, t.name, get)
		return unless(err, func() workload { return podWorkload(o) })
	case kindDeployment:
		o, err := apps.Deployments(t.namespace).Get(ctx, t.name, get)
		return unless(err, func() workload { return newWorkload(&o.ObjectMeta, o.Spec.Selector, &o.Spec.Template) })
	case kindStatefulSet:
		o, err := apps.StatefulSets(t.namespace).Get(ctx, t.name, get)
		return unless(err, func() workload { return newWorkload(&o.ObjectMeta, o.Spec.Selector, &o.Spec.Template) })
	case kindDaemonSet:
		o, err := apps.DaemonSets(t.namespace).Get(ctx, t.name, get)
		return unless(err, func() workload { return newWorkload(&o.ObjectMeta, o.Spec.Selector, &o.Spec.Template) })
	case kindReplicaSet:
		o, err := apps.ReplicaSets(t.namespace).Get(ctx, t.name, get)
		return unless(err, func() workload { return newWorkload(&o.ObjectMeta, o.Spec.Selector, &o.Spec.Template) })
	case kindJob:
		o, err := batch.Jobs(t.namespace).Get(ctx, t.name, get)
		return unless(err, func() workload { return newWorkload(&o.ObjectMeta, o.Spec.Selector, &o.Spec.Template) })
	case kindCronJob:
		o, err := batch.CronJobs(t.namespace).Get(ctx, t.name, get)
		return unless(err, func() workload { return newWorkload(&o.ObjectMeta, nil, &o.Spec.JobTemplate.Spec.Template) })
	}
	return workload{}, nil
}

func unless(err error, build func() workload) (workload, error) {
	if err != nil {
		return workload{}, err
	}
	return build(), nil
}

// lineage returns an object's owner, that one's owner, and so on, as far as they can be read.
func (w *workloads) lineage(ctx context.Context, of workload) []Target {
	const deepest = 4
	var owners []Target
	for of.owner.name != "" && len(owners) < deepest {
		owners = append(owners, of.owner)
		of, _ = w.get(ctx, of.owner) // An owner that cannot be read ends the line.
	}
	return owners
}
