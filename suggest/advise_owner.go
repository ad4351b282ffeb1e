package suggest

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/rbactriage/rbactriage/parser"
)

func adviseOwnerScope(_ *planner, r *refusal) advice {
	var steps []step
	if r.Resource != "" && r.Name != "" && r.Owner.UID != "" {
		steps = append(steps, tell("Remove the reference: %s", removeReference(r)))
	} else if r.detail.Variant != parser.VariantRefusedByClient {
		steps = append(steps, tell("To see which object it is: kubectl get events -A --field-selector reason=OwnerRefInvalidNamespace"))
	}
	steps = append(steps, tell("No grant helps. In the controller, drop the reference: label the child with its owner's namespace and name, put a finalizer on the owner, and delete children by that label before removing the finalizer."))
	return notRBAC(ownerScopeGist(r), steps...)
}

func ownerScopeGist(r *refusal) gist {
	child := strings.TrimSpace(cmp.Or(r.object().groupResource(), "An object") + " " + r.Name)
	owner := strings.TrimSpace(cmp.Or(r.Owner.Kind, "an object") + " " + r.Owner.Name)
	if r.Owner.Namespace != "" {
		owner += " in namespace " + r.Owner.Namespace
	}
	neverSet := r.detail.Variant == parser.VariantRefusedByClient
	switch {
	case neverSet && r.Namespace == "":
		return particular("The controller tried to make %s the owner of a cluster-scoped object. Such a child would outlive its owner and leak, so controller-runtime refused.", owner)
	case neverSet:
		return particular("The controller tried to make %s the owner of an object in namespace %s. Such a child would be deleted at once, so controller-runtime refused.", owner, r.Namespace)
	case r.Namespace == "":
		return particular("%s is cluster-scoped, but its owner, %s, is namespaced. The garbage collector cannot follow that reference, so the child will leak when the owner is deleted.", child, owner)
	}
	return particular("%s in namespace %s is owned by %s, which is in another namespace. The garbage collector finds no owner, so the child will be deleted while its owner lives.", child, r.Namespace, owner)
}

// removeReference writes a patch that takes out this owner and leaves any others.
func removeReference(r *refusal) command {
	uid, _ := json.Marshal(r.Owner.UID) // A string always marshals.
	target := argument(r.object().groupResource()) + "/" + r.Name
	if !builtInGroup(r.Group) && !strings.HasSuffix(r.Group, ".k8s.io") {
		// Custom resources have no strategic merge.
		return kubectl(r.Namespace, "patch", target, "--type=json", "-p",
			`[{"op":"test","path":"/metadata/ownerReferences/0/uid","value":`+string(uid)+`},{"op":"remove","path":"/metadata/ownerReferences/0"}]`)
	}
	return kubectl(r.Namespace, "patch", target, "-p", `{"metadata":{"ownerReferences":[{"$patch":"delete","uid":`+string(uid)+`}]}}`)
}

func adviseOwnerKind(_ *planner, r *refusal) advice {
	return notRBAC(particular("The owner reference names kind %s in group %q, which the API server does not know, so it cannot check who may block its deletion.", r.Owner.Kind, r.Owner.Group),
		tell("Check the reference's apiVersion and kind against: %s", kubectl("", "api-resources", "--api-group="+r.Owner.Group)),
		tell("If the CRD was only just installed, retry: the API server refreshes its list of kinds every 30 seconds."),
		tell("Or set blockOwnerDeletion: false on the reference."))
}
