package parser

import (
	"slices"
	"strings"
)

// authorizerPhrases lead up to each value that readAuthorizerDetail looks for.
var authorizerPhrases = []string{
	"RBAC: [", "RBAC: clusterrole.rbac.authorization.k8s.io ", "RBAC: role.rbac.authorization.k8s.io ", `k8s.io "`, " not found",
	"requires one of", "Requires one of", `Required "container.`, "User does not have access to the resource in Azure",
	"GKE Warden authz", "GKEAutopilot authz", `the namespace "`, " is managed",
}

// readAuthorizerDetail reads what an authorizer adds to its refusal:
//
//	RBAC: [clusterrole.rbac.authorization.k8s.io "a" not found, role.rbac.authorization.k8s.io "b" not found]
//	requires one of ["container.pods.list"] permission(s).
//	Required "container.pods.list" permission.
//	User does not have access to the resource in Azure. Update role assignment to allow access.
//	GKE Warden authz [denied by managed-namespaces-limitation]: the namespace "kube-system" is managed
func readAuthorizerDetail(reason reasonText) *Detail {
	authorizer := cloudAuthorizerIn(reason)
	namesPermission := namesIAMPermission(reason)
	roles := missingRolesIn(reason)
	if authorizer == "" && !namesPermission && len(roles) == 0 {
		return nil
	}
	return &Detail{Authorizer: authorizer, NamesIAMPermission: namesPermission, MissingRoles: roles}
}

func namesIAMPermission(reason reasonText) bool {
	if reason.hasInAnyCase("requires one of") {
		return true
	}
	_, permission, found := reason.cut("Required ")
	return found && permission.has("container.")
}

func cloudAuthorizerIn(reason reasonText) Authorizer {
	switch {
	case reason.has("does not have access to the resource in Azure"):
		return AuthorizerAzure
	case reason.has("is managed") && reason.has("the namespace"):
		return AuthorizerGKE
	case reason.hasAny("GKE Warden authz", "GKEAutopilot authz"):
		return AuthorizerGKE
	default:
		return ""
	}
}

func missingRolesIn(reason reasonText) []Object {
	var roles []Object
	for {
		before, after, found := reason.cut("role.rbac.authorization.k8s.io ")
		if !found {
			return roles
		}
		reason = after
		name, ok := nameNotFound(after)
		if !ok {
			continue
		}
		role := Object{Kind: "Role", Name: name}
		if before.endsWith("cluster") {
			role.Kind = "ClusterRole"
		}
		if !slices.Contains(roles, role) {
			roles = append(roles, role)
		}
	}
}

// nameNotFound reads `"NAME" not found`, whether or not the quotes survived.
func nameNotFound(text reasonText) (string, bool) {
	quoted, _, found := text.cut("not found")
	quoted, endsInSpace := quoted.cutSuffix(" ")
	if !found || !endsInSpace {
		return "", false
	}
	name := strings.TrimPrefix(quoted.identifier(), `"`)
	name = strings.TrimSuffix(name, `"`)
	return name, name != "" && !strings.ContainsAny(name, `" `)
}
