package manifest

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rbactriage/rbactriage/suggest"
)

// manifest has the fields of every kind that is evidence. It is decoded from
// YAML nodes, not with the API's types, because only nodes know their line.
type manifest struct {
	Metadata struct {
		Name, Namespace string
		Labels          map[string]string
	}
	Rules []struct {
		Verbs           []string
		APIGroups       []string `yaml:"apiGroups"`
		Resources       []string
		ResourceNames   []string `yaml:"resourceNames"`
		NonResourceURLs []string `yaml:"nonResourceURLs"`
	}
	AggregationRule *struct {
		Selectors []struct {
			MatchLabels      map[string]string                 `yaml:"matchLabels"`
			MatchExpressions []metav1.LabelSelectorRequirement `yaml:"matchExpressions"`
		} `yaml:"clusterRoleSelectors"`
	} `yaml:"aggregationRule"`
	RoleRef  rbacv1.RoleRef `yaml:"roleRef"`
	Subjects []rbacv1.Subject
	Spec     manifestSpec
}

type manifestSpec struct {
	Group, Scope       string
	Names              struct{ Plural, Kind string }
	ServiceAccountName string `yaml:"serviceAccountName"`
	ServiceAccount     string `yaml:"serviceAccount"`
	Template           *struct{ Spec manifestSpec }
	JobTemplate        *struct{ Spec manifestSpec } `yaml:"jobTemplate"`
}

func (s *manifestSpec) account() string {
	if inner := cmp.Or(s.JobTemplate, s.Template); inner != nil {
		return inner.Spec.account()
	}
	return cmp.Or(s.ServiceAccountName, s.ServiceAccount)
}

// groupOfKind lists the kinds that are evidence. Other projects have kinds called Role too, so the group must match.
var groupOfKind = map[string]string{
	"Role": rbacv1.GroupName, "ClusterRole": rbacv1.GroupName, "RoleBinding": rbacv1.GroupName, "ClusterRoleBinding": rbacv1.GroupName,
	"ServiceAccount": "v1", "Pod": "v1", "CustomResourceDefinition": "apiextensions.k8s.io",
	"Deployment": "apps", "StatefulSet": "apps", "DaemonSet": "apps", "Job": "batch", "CronJob": "batch",
}

// addNode adds an object, or each object of a list. The items of a typed list have no kind of their own.
func addNode(into *suggest.Evidence, node *yaml.Node, itemKind string, at suggest.Source) error {
	var header struct {
		APIVersion yaml.Node `yaml:"apiVersion"`
		Kind       yaml.Node
		Items      yaml.Node
	}
	switch node.Kind {
	case yaml.SequenceNode:
		header.Items = *node
	case yaml.MappingNode, yaml.AliasNode:
		if err := node.Decode(&header); err != nil {
			return err
		}
	default:
		return nil
	}
	kind := cmp.Or(header.Kind.Value, itemKind)
	if element, isList := strings.CutSuffix(kind, "List"); isList || node.Kind == yaml.SequenceNode {
		for _, item := range header.Items.Content {
			if err := addNode(into, item, element, at); err != nil {
				return err
			}
		}
		return nil
	}
	group, _, _ := strings.Cut(header.APIVersion.Value, "/")
	if want, isEvidence := groupOfKind[kind]; !isEvidence || group != "" && group != want {
		return nil
	}
	var m manifest
	if err := node.Decode(&m); err != nil {
		return err
	}
	at.Line += node.Line
	m.addTo(into, kind, at)
	return nil
}

func (m *manifest) addTo(e *suggest.Evidence, kind string, at suggest.Source) {
	name, namespace := m.Metadata.Name, m.Metadata.Namespace
	if strings.HasPrefix(kind, "Cluster") {
		namespace = "" // Charts often set one, and the API server ignores it.
	}
	switch kind {
	case "Role", "ClusterRole":
		role := suggest.Role{Source: at, Kind: suggest.ObjectKind(kind), Name: name, Namespace: namespace, Labels: m.Metadata.Labels}
		for _, rule := range m.Rules {
			role.Rules = append(role.Rules, rbacv1.PolicyRule(rule))
		}
		if m.AggregationRule != nil {
			role.Aggregation = &rbacv1.AggregationRule{}
			for _, selector := range m.AggregationRule.Selectors {
				role.Aggregation.ClusterRoleSelectors = append(role.Aggregation.ClusterRoleSelectors, metav1.LabelSelector(selector))
			}
		}
		e.Roles = append(e.Roles, role)
	case "RoleBinding", "ClusterRoleBinding":
		e.Bindings = append(e.Bindings, suggest.Binding{Source: at, Kind: suggest.ObjectKind(kind), Name: name, Namespace: namespace, RoleRef: m.RoleRef, Subjects: m.Subjects})
	case "ServiceAccount":
		e.Accounts = append(e.Accounts, suggest.Account{Source: at, Name: name, Namespace: namespace})
	case "CustomResourceDefinition":
		e.Kinds = append(e.Kinds, suggest.APIKind{Source: at, Group: m.Spec.Group, Resource: m.Spec.Names.Plural, Kind: m.Spec.Names.Kind, Namespaced: m.Spec.Scope != "Cluster"})
	default:
		e.Workloads = append(e.Workloads, suggest.Workload{Source: at, Kind: kind, Name: name, Namespace: namespace, ServiceAccount: m.Spec.account()})
	}
}
