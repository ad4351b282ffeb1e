package pods

import (
	"fmt"
	"strings"
)

// workloadKind is an object's kind. Owners and events name others than these, which run no pods.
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

// targetKinds are the kinds that an argument may name.
var targetKinds = map[workloadKind]struct {
	shortName string
	// lookups are the resources of group that are read to find such a target's pods.
	group   string
	lookups []string
}{
	kindPod:         {shortName: "po"},
	kindDeployment:  {shortName: "deploy", group: "apps", lookups: []string{"deployments", "replicasets"}},
	kindStatefulSet: {shortName: "sts", group: "apps", lookups: []string{"statefulsets"}},
	kindDaemonSet:   {shortName: "ds", group: "apps", lookups: []string{"daemonsets"}},
	kindReplicaSet:  {shortName: "rs", group: "apps", lookups: []string{"replicasets"}},
	kindJob:         {shortName: "job", group: "batch", lookups: []string{"jobs"}},
	kindCronJob:     {shortName: "cj", group: "batch", lookups: []string{"cronjobs", "jobs"}},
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
		kind, known := kindNamed(typeName)
		if !known || name == "" {
			return nil, fmt.Errorf("%q is not a pod or TYPE/NAME, where TYPE is deploy, sts, ds, rs, job or cronjob", arg)
		}
		targets = append(targets, Target{kind: kind, name: name})
	}
	return targets, nil
}

// kindNamed takes kubectl's spellings, such as deploy, Deployment and deployments.apps.
func kindNamed(typeName string) (workloadKind, bool) {
	resource, _, _ := strings.Cut(strings.ToLower(typeName), ".")
	singular := strings.TrimSuffix(resource, "s")
	for kind, about := range targetKinds {
		if resource == about.shortName || singular == strings.ToLower(string(kind)) {
			return kind, true
		}
	}
	return "", false
}
