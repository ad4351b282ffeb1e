package suggest

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rbactriage/rbactriage/parser"
)

// advisers give the fix for each kind that no ordinary grant mends.
var advisers = map[parser.Kind]func(*planner, *problem) []proposal{
	parser.KindOwnerScope:            adviseOwnerScope,
	parser.KindOwnerKind:             adviseOwnerKind,
	parser.KindPodSecurity:           advisePodSecurity,
	parser.KindSCC:                   adviseSCC,
	parser.KindPSP:                   advisePSP,
	parser.KindWebhook:               adviseWebhook,
	parser.KindAdmissionPolicy:       adviseAdmissionPolicy,
	parser.KindQuota:                 adviseQuota,
	parser.KindLimitRange:            adviseLimitRange,
	parser.KindNamespaceTerminating:  adviseTerminating,
	parser.KindServiceAccountMissing: adviseMissingAccount,
	parser.KindNodeRestriction:       adviseNodeRestriction,
}

func notRBAC(p *planner, x *problem) []proposal {
	if advise, ok := advisers[x.Kind]; ok {
		return advise(p, x)
	}
	if _, grantable := requestReaders[x.Kind]; grantable || x.Kind == parser.KindUnauthenticated {
		return nil
	}
	return change(CauseNotRBAC, "The API server refused "+x.refused()+" for a reason that is not RBAC's, so a role will not help.", "It said: "+x.Reason)
}

// refused names the object, by the workload that made it if that is known.
func (x *problem) refused() string {
	text := strings.TrimSpace(x.child().groupResource() + " " + x.Name)
	if x.About.Kind != "" && x.About.Name != "" && x.About.Name != x.Name {
		text = fmt.Sprintf("%s of %s %s", cmp.Or(x.Resource, "an object"), x.About.Kind, x.About.Name)
	}
	if text = cmp.Or(text, "the request"); x.Namespace != "" {
		text += " " + where(x.Namespace)
	}
	return text
}

func adviseWebhook(_ *planner, x *problem) []proposal {
	return change(CauseNotRBAC, fmt.Sprintf("The admission webhook %s refused %s. Change the object to satisfy it, or ask its owner for an exception.", x.Webhook, x.refused()),
		"It said: "+cmp.Or(x.Reason, "nothing"),
		"To find its configuration: "+kubectl("", "get", "validatingwebhookconfigurations,mutatingwebhookconfigurations", "-o", "custom-columns=NAME:.metadata.name,WEBHOOKS:.webhooks[*].name"))
}

func adviseAdmissionPolicy(_ *planner, x *problem) []proposal {
	show := []string{"get", "validatingadmissionpolicy/" + x.Policy}
	if x.Binding != "" {
		show = append(show, "validatingadmissionpolicybinding/"+x.Binding)
	}
	return change(CauseNotRBAC, fmt.Sprintf("The ValidatingAdmissionPolicy %s refused %s. Change the object to satisfy it, or narrow the policy's binding.", x.Policy, x.refused()),
		"It said: "+x.Reason, "To see the policy: "+kubectl("", append(show, "-o", "yaml")...))
}

func adviseTerminating(_ *planner, x *problem) []proposal {
	return change(CauseNotRBAC, fmt.Sprintf("Namespace %s is being deleted and accepts nothing new, not even a Role.", x.Namespace),
		"Wait until it is gone and create it again, or use another namespace. While a namespace is torn down, this error is harmless.",
		"If it is stuck, its conditions name what is left: "+kubectl("", "describe", "namespace/"+x.Namespace))
}

func adviseMissingAccount(_ *planner, x *problem) []proposal {
	step := "Correct serviceAccountName in the pod's spec, or create the account: " + kubectl(x.Namespace, "create", "serviceaccount", argument(x.Account))
	if x.Account == "default" {
		step = "The controller manager creates it a moment after the namespace, so retry. If it never appears, check that kube-controller-manager runs."
	}
	return change(CauseNotRBAC, fmt.Sprintf("The pod names the service account %s, which does not exist in namespace %s.", x.Account, x.Namespace), step)
}

func adviseNodeRestriction(_ *planner, x *problem) []proposal {
	step := "Check that the kubelet's node name (--hostname-override, or the cloud provider's) is the one in its certificate."
	if strings.Contains(x.Reason, "label") || strings.Contains(x.Reason, "taint") {
		step = "Set those labels or taints as an administrator, with kubectl label node or kubectl taint node, and take them out of the kubelet's settings."
	}
	return change(CauseNotRBAC, "The NodeRestriction plugin limits a kubelet to its own node and pods, whatever RBAC allows.", "It said: "+x.Reason, step)
}

func advisePSP(_ *planner, x *problem) []proposal {
	steps := []string{"It said: " + x.Reason, "Change the fields that it lists. To see the policies: kubectl get podsecuritypolicies"}
	if strings.Contains(x.Reason, "no providers") {
		steps[1] = "No policy exists at all: create one, or turn the PodSecurityPolicy admission plugin off."
	} else if strings.HasSuffix(x.Reason, "[]") {
		steps[1] = "The pod's service account may use no policy: give it use on the most restrictive one that fits (kubectl get podsecuritypolicies)."
	}
	return change(CauseNotRBAC, "No PodSecurityPolicy admits "+x.refused()+".", steps...)
}
