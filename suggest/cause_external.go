package suggest

import (
	"github.com/rbactriage/rbactriage/internal/rbac"
	"github.com/rbactriage/rbactriage/parser"
)

func externalAuthorizer(_ *planner, r *refusal) diagnosis {
	switch r.detail.Authorizer {
	case parser.AuthorizerAzure:
		return change(CauseExternalAuthorizer, gistOf(azureRefused{r.id}),
			tell("Assign an Azure role at the narrowest scope that fits, such as Azure Kubernetes Service RBAC Reader or Writer on CLUSTER_ID/namespaces/NAMESPACE: az role assignment create --assignee ID --role ROLE --scope SCOPE"),
			tell("A new assignment can take five minutes to apply."))
	case parser.AuthorizerGKE:
		return change(CauseExternalAuthorizer, gistOf(managedByGKE{}),
			tell("Point the workload at a namespace of your own. For leader election, set its lock's namespace to the workload's."),
			tell("GKE said: %s", r.Reason))
	default:
		return nil
	}
}

type azureRefused struct{ id rbac.Identity }

func (g azureRefused) String() string {
	return "This AKS cluster authorizes " + g.id.String() + " through Azure RBAC, and Azure refused."
}

type managedByGKE struct{}

func (managedByGKE) String() string {
	return "GKE manages this namespace or resource, and refuses the request whatever RBAC allows."
}
