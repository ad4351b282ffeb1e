package suggest

import "strings"

func externalAuthorizer(_ *planner, x *problem) []proposal {
	switch {
	case strings.Contains(x.Reason, "does not have access to the resource in Azure"):
		return change(CauseExternalAuthorizer, "This AKS cluster authorizes "+x.id.String()+" through Azure RBAC, and Azure refused.",
			"Assign an Azure role at the narrowest scope that fits, such as Azure Kubernetes Service RBAC Reader or Writer on CLUSTER_ID/namespaces/NAMESPACE: az role assignment create --assignee ID --role ROLE --scope SCOPE",
			"A new assignment can take five minutes to apply.")
	case strings.Contains(x.Reason, "the namespace") && strings.Contains(x.Reason, "is managed"),
		strings.Contains(x.Reason, "GKE Warden authz"), strings.Contains(x.Reason, "GKEAutopilot authz"):
		return change(CauseExternalAuthorizer, "GKE manages this namespace or resource, and refuses the request whatever RBAC allows.",
			"Point the workload at a namespace of your own. For leader election, set its lock's namespace to the workload's.",
			"GKE said: "+x.Reason)
	}
	return nil
}
