package main

import (
	"fmt"
	"strings"
)

// These are messages that stop at different places. Each is repeated to fill a line.
var (
	unfinishedDenials = []string{
		`pods is forbidden: `,
		`pods is forbidden: User "amy" cannot `,
		`pods is forbidden: User "amy" cannot list resource "pods" in API group "`,
	}
	unfinishedEscalations = []string{
		`is attempting to grant RBAC permissions not currently held: `,
		escalationOpening,
		escalationOpening + `{APIGroups:[""], Resources:["pods"], Verbs:["get" `,
	}
)

const escalationOpening = `roles.rbac.authorization.k8s.io "r" is forbidden: user "amy" (groups=["system:authenticated"]) is attempting to grant RBAC permissions not currently held: `

// accountOf deals numbers out to accounts, and those to 20 namespaces.
func accountOf(n, accounts int) (namespace, name string) {
	return fmt.Sprint("team-", n%accounts%20), fmt.Sprint("operator-", n%accounts)
}

// distinctDenialsOf gives a log in which each line is for another resource.
func distinctDenialsOf(findings, accounts int) string {
	var log strings.Builder
	for n := range findings {
		namespace, name := accountOf(n, accounts)
		fmt.Fprintf(&log, `kind%[1]ds.example.com is forbidden: User "system:serviceaccount:%[2]s:%[3]s" cannot list resource "kind%[1]ds" in API group "example.com" in the namespace %[2]q`+"\n", n, namespace, name)
	}
	return log.String()
}

// rolesOf gives those accounts Roles on other resources.
func rolesOf(roles, accounts int) string {
	const pair = `---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: role-%[1]d, namespace: %[2]s}
rules: [{apiGroups: [example.com], resources: [held%[1]ds], verbs: [get, list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: role-%[1]d, namespace: %[2]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: role-%[1]d}
subjects: [{kind: ServiceAccount, name: %[3]s, namespace: %[2]s}]
`
	var manifests strings.Builder
	for n := range roles {
		namespace, name := accountOf(n, accounts)
		fmt.Fprintf(&manifests, pair, n, namespace, name)
	}
	return manifests.String()
}
