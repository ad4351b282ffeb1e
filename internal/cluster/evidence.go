package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/pager"

	"github.com/rbactriage/rbactriage/suggest"
)

var fromCluster = suggest.Source{Origin: suggest.OriginCluster}

// reader gathers evidence until its first error that is not a refusal.
type reader struct {
	evidence suggest.Evidence
	unread   []string
	err      error
}

// Evidence reads the cluster's RBAC. Where it may not read a kind in all namespaces, it tries the given ones.
// unread names what it was refused.
func (c *Client) Evidence(ctx context.Context, namespaces []string) (evidence suggest.Evidence, unread []string, err error) {
	r, rbac := &reader{}, c.API.RbacV1().RESTClient()
	clusterRoles := r.list(ctx, rbac, "clusterroles", nil)
	roles := r.list(ctx, rbac, "roles", namespaces)
	r.list(ctx, rbac, "clusterrolebindings", nil)
	r.list(ctx, rbac, "rolebindings", namespaces)
	r.list(ctx, c.API.CoreV1().RESTClient(), "serviceaccounts", namespaces)
	if r.err != nil {
		return suggest.Evidence{}, nil, c.Unreachable(r.err)
	}
	r.evidence.Complete, r.evidence.UnreadRoles = len(r.unread) == 0, !clusterRoles || !roles

	// Workloads and kinds only add detail, so a diagnosis goes on without them.
	for _, namespace := range namespaces[:min(len(namespaces), 20)] {
		for _, resource := range []string{"deployments", "statefulsets", "daemonsets"} {
			_ = r.listIn(ctx, c.API.AppsV1().RESTClient(), resource, namespace)
		}
		_ = r.listIn(ctx, c.API.BatchV1().RESTClient(), "cronjobs", namespace)
	}
	lists, err := c.API.Discovery().ServerPreferredResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		r.unread = append(r.unread, "the list of kinds")
	}
	for _, list := range lists {
		group := schema.FromAPIVersionAndKind(list.GroupVersion, "").Group
		for _, kind := range list.APIResources {
			r.evidence.Kinds = append(r.evidence.Kinds, suggest.APIKind{Source: fromCluster, Group: group, Resource: kind.Name, Kind: kind.Kind, Namespaced: kind.Namespaced})
		}
	}
	return r.evidence, r.unread, nil
}

// list reads a kind cluster-wide, or else in each fallback namespace. It reports whether it read all that it tried last.
func (r *reader) list(ctx context.Context, client rest.Interface, resource string, fallback []string) bool {
	if r.err != nil {
		return false
	}
	err := r.listIn(ctx, client, resource, metav1.NamespaceAll)
	if !apierrors.IsForbidden(err) {
		r.err = err
		return err == nil
	}
	read := slices.DeleteFunc(slices.Clone(fallback), func(namespace string) bool { return r.listIn(ctx, client, resource, namespace) != nil })
	if len(read) > 0 {
		resource = fmt.Sprintf("%s outside %s", resource, strings.Join(read, " and "))
	}
	r.unread = append(r.unread, resource)
	return len(read) > 0 && len(read) == len(fallback)
}

func (r *reader) listIn(ctx context.Context, client rest.Interface, resource, namespace string) error {
	return pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return client.Get().NamespaceIfScoped(namespace, namespace != "").Resource(resource).
			VersionedParams(&options, scheme.ParameterCodec).Do(ctx).Get()
	}).EachListItem(ctx, metav1.ListOptions{}, r.add)
}

func (r *reader) add(object runtime.Object) error {
	e := &r.evidence
	workload := func(kind string, meta *metav1.ObjectMeta, pod *corev1.PodTemplateSpec) {
		e.Workloads = append(e.Workloads, suggest.Workload{Source: fromCluster, Kind: kind, Name: meta.Name, Namespace: meta.Namespace, ServiceAccount: pod.Spec.ServiceAccountName})
	}
	switch o := object.(type) {
	case *rbacv1.ClusterRole:
		e.Roles = append(e.Roles, suggest.Role{Source: fromCluster, Kind: suggest.KindClusterRole, Name: o.Name, Labels: o.Labels, Rules: o.Rules, Aggregation: o.AggregationRule})
	case *rbacv1.Role:
		e.Roles = append(e.Roles, suggest.Role{Source: fromCluster, Kind: suggest.KindRole, Name: o.Name, Namespace: o.Namespace, Rules: o.Rules})
	case *rbacv1.ClusterRoleBinding:
		e.Bindings = append(e.Bindings, suggest.Binding{Source: fromCluster, Kind: suggest.KindClusterRoleBinding, Name: o.Name, RoleRef: o.RoleRef, Subjects: o.Subjects})
	case *rbacv1.RoleBinding:
		e.Bindings = append(e.Bindings, suggest.Binding{Source: fromCluster, Kind: suggest.KindRoleBinding, Name: o.Name, Namespace: o.Namespace, RoleRef: o.RoleRef, Subjects: o.Subjects})
	case *corev1.ServiceAccount:
		e.Accounts = append(e.Accounts, suggest.Account{Source: fromCluster, Name: o.Name, Namespace: o.Namespace})
	case *appsv1.Deployment:
		workload("Deployment", &o.ObjectMeta, &o.Spec.Template)
	case *appsv1.StatefulSet:
		workload("StatefulSet", &o.ObjectMeta, &o.Spec.Template)
	case *appsv1.DaemonSet:
		workload("DaemonSet", &o.ObjectMeta, &o.Spec.Template)
	case *batchv1.CronJob:
		workload("CronJob", &o.ObjectMeta, &o.Spec.JobTemplate.Spec.Template)
	}
	return nil
}
