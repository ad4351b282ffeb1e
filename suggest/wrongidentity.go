package suggest

import (
	"strings"

	"github.com/rbactriage/rbactriage/parser"
)

func wrongIdentity(_ *planner, x *problem) []proposal {
	switch {
	case x.Kind == parser.KindUnauthenticated:
		return change(CauseWrongIdentity, "The API server did not accept the credentials (401), so RBAC was never consulted and no role can help.",
			"In a pod: read the token file again on every use, since it rotates, and restart the pod if its service account was recreated.",
			"Elsewhere: log in again or renew the client certificate, and check that the kubeconfig is for this cluster.",
			"Check the result with: kubectl auth whoami")
	case x.User == "system:anonymous":
		return change(CauseWrongIdentity, "The request carried no credentials, so it ran as system:anonymous. A grant would open this to anyone who can reach the server.",
			"In a pod: load the in-cluster configuration, and check that automountServiceAccountToken is not false.",
			"Elsewhere: send a bearer token or client certificate, and check that no proxy strips it.")
	case strings.HasPrefix(x.User, "system:node:"):
		return change(CauseWrongIdentity, "The request used a kubelet's credentials ("+x.User+"). A node may only reach what its own pods need, and a grant would undo that isolation.",
			"If a workload made it, give the workload its own service account in place of the node's kubeconfig.",
			"If the kubelet made it, this is usually brief, around a pod's creation or deletion. If it lasts, check that the node's name matches its certificate and that it is in group system:nodes.")
	}
	return nil
}
