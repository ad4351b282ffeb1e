package suggest

import (
	"slices"

	"github.com/rbactriage/rbactriage/internal/rbac"
	"github.com/rbactriage/rbactriage/parser"
)

func externalAuthorizer(p *planner, r *refusal) diagnosis {
	if r.User != "" && r.User == p.behindTeleport {
		return change(CauseExternalAuthorizer, gistOf(teleportRefused{r.id}),
			tell("Ask your Teleport admin to add the object to kubernetes_resources in your Teleport role."),
			tell("If one of these denials came without Teleport's words below it, pass that one alone with -e."))
	}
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

// userBehindTeleport finds a denial that Teleport worded as RBAC would, and signed on the next line.
func userBehindTeleport(findings []parser.Finding, symptoms []parser.Symptom) string {
	at := slices.IndexFunc(symptoms, func(s parser.Symptom) bool { return s.Kind == parser.SymptomTeleport })
	if at < 0 {
		return ""
	}
	signature := symptoms[at]
	for i := range findings {
		f := &findings[i]
		if f.Kind == parser.KindRBAC && f.Source == signature.Source && f.Line == signature.Line-1 {
			return f.User
		}
	}
	return ""
}

type teleportRefused struct{ id rbac.Identity }

func (g teleportRefused) String() string {
	return "Teleport refused " + g.id.String() + " in RBAC's words, before the request reached the cluster. No role there can help."
}

type azureRefused struct{ id rbac.Identity }

func (g azureRefused) String() string {
	return "This AKS cluster authorizes " + g.id.String() + " through Azure RBAC, and Azure refused."
}

type managedByGKE struct{}

func (managedByGKE) String() string {
	return "GKE manages this namespace or resource, and refuses the request whatever RBAC allows."
}
