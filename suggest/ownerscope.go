package suggest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

func adviseOwnerScope(_ *planner, x *problem) []proposal {
	child := strings.TrimSpace(cmp.Or(x.child().groupResource(), "An object") + " " + x.Name)
	owner := strings.TrimSpace(cmp.Or(x.Owner.Kind, "an object") + " " + x.Owner.Name)
	if x.Owner.Namespace != "" {
		owner += " in namespace " + x.Owner.Namespace
	}
	var summary string
	switch {
	case x.Reason != "" && x.Namespace == "":
		summary = fmt.Sprintf("The controller tried to make %s the owner of a cluster-scoped object. Such a child would outlive its owner and leak, so controller-runtime refused.", owner)
	case x.Reason != "":
		summary = fmt.Sprintf("The controller tried to make %s the owner of an object in namespace %s. Such a child would be deleted at once, so controller-runtime refused.", owner, x.Namespace)
	case x.Namespace == "":
		summary = fmt.Sprintf("%s is cluster-scoped, but its owner, %s, is namespaced. The garbage collector cannot follow that reference, so the child will leak when the owner is deleted.", child, owner)
	default:
		summary = fmt.Sprintf("%s in namespace %s is owned by %s, which is in another namespace. The garbage collector finds no owner, so the child will be deleted while its owner lives.", child, x.Namespace, owner)
	}
	var steps []string
	if x.Resource != "" && x.Name != "" && x.Owner.UID != "" {
		steps = append(steps, "Remove the reference: "+removeReference(x))
	} else if x.Reason == "" {
		steps = append(steps, "To see which object it is: kubectl get events -A --field-selector reason=OwnerRefInvalidNamespace")
	}
	steps = append(steps, "No grant helps. In the controller, drop the reference: label the child with its owner's namespace and name, put a finalizer on the owner, and delete children by that label before removing the finalizer.")
	return change(CauseNotRBAC, summary, steps...)
}

// removeReference writes a patch that takes out this owner and leaves any others.
func removeReference(x *problem) string {
	uid, _ := json.Marshal(x.Owner.UID) // A string always marshals.
	target := argument(x.child().groupResource()) + "/" + x.Name
	if !builtInGroup(x.Group) && !strings.HasSuffix(x.Group, ".k8s.io") {
		// Custom resources have no strategic merge.
		return kubectl(x.Namespace, "patch", target, "--type=json", "-p",
			`[{"op":"test","path":"/metadata/ownerReferences/0/uid","value":`+string(uid)+`},{"op":"remove","path":"/metadata/ownerReferences/0"}]`)
	}
	return kubectl(x.Namespace, "patch", target, "-p", `{"metadata":{"ownerReferences":[{"$patch":"delete","uid":`+string(uid)+`}]}}`)
}

func adviseOwnerKind(_ *planner, x *problem) []proposal {
	return change(CauseNotRBAC, fmt.Sprintf("The owner reference names kind %s in group %q, which the API server does not know, so it cannot check who may block its deletion.", x.Owner.Kind, x.Owner.Group),
		"Check the reference's apiVersion and kind against: "+kubectl("", "api-resources", "--api-group="+x.Owner.Group),
		"If the CRD was only just installed, retry: the API server refreshes its list of kinds every 30 seconds.",
		"Or set blockOwnerDeletion: false on the reference.")
}
