package suggest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/rbactriage/rbactriage/internal/rbac"
	"github.com/rbactriage/rbactriage/internal/risk"
)

// Shrink sets what a user did against what it holds. Its text may quote the log.
type Shrink struct {
	Subject string `json:"subject"`
	Window  Window `json:"window"`
	// Requests counts those that were allowed, and Needed the permissions that they come to.
	Requests int `json:"requests"`
	Needed   int `json:"needed"`
	// Refused were not granted.
	Refused []CountedRequest `json:"refused,omitempty"`
	// Unknown says what else it may need, and could not be worked out.
	Unknown []string `json:"unknown,omitempty"`
	// HasEvidence says that roles and bindings were read. Without them, Wide has only what the authorizer's reasons name.
	HasEvidence bool `json:"hasEvidence"`
	// Held counts its permissions. A wildcard counts as one.
	Held int `json:"held"`
	// Unused are those that it holds beyond what it needs, the riskiest first.
	Unused []UnusedRight `json:"unused,omitempty"`
	// Wide are the bindings that give those.
	Wide []WideBinding `json:"wide,omitempty"`
}

// CountedRequest is a request, and how often it was made.
type CountedRequest struct {
	Request
	Count int `json:"count"`
}

// UnusedRight is a permission that the new role does not have.
type UnusedRight struct {
	Request
	Risk Risk `json:"risk"`
}

// WideBinding gives a user more than it needs.
type WideBinding struct {
	Binding string `json:"binding"`
	Role    string `json:"role"`
	// Remove and Undo are shell commands. There are none if the evidence lacks the binding or its namespace, or if it binds the user through Group.
	Remove string `json:"remove,omitempty"`
	Undo   string `json:"undo,omitempty"`
	Group  string `json:"group,omitempty"`
	// IsShared says that it has other subjects, which Remove leaves in it.
	IsShared bool `json:"shared,omitempty"`
}

// Risk is that of the riskiest unused right.
func (s *Shrink) Risk() Risk {
	if len(s.Unused) == 0 {
		return RiskLow
	}
	return s.Unused[0].Risk
}

// CompareGaps sorts the widest gap between held and used first.
func CompareGaps(a, b *Shrink) int {
	if len(a.Unused) > 0 && len(b.Unused) > 0 {
		return cmp.Or(compareRights(a.Unused[0], b.Unused[0]), cmp.Compare(len(b.Unused), len(a.Unused)))
	}
	return cmp.Compare(len(b.Unused), len(a.Unused))
}

// compareRights puts the riskier first, and then the one with more wildcards, and then one that is cluster-wide.
func compareRights(a, b UnusedRight) int {
	switch {
	case a.Risk.Above(b.Risk):
		return -1
	case b.Risk.Above(a.Risk):
		return 1
	}
	wildcards := func(r UnusedRight) int { return strings.Count(r.Verb+r.Group+r.Resource, "*") }
	return cmp.Or(cmp.Compare(wildcards(b), wildcards(a)), cmp.Compare(min(1, len(a.Namespace)), min(1, len(b.Namespace))))
}

func (p *jobPlanner) shrinkOf(usage *Usage, plan Plan) *Shrink {
	s := &Shrink{Subject: usage.User, Window: usage.Window, HasEvidence: !p.cluster.empty() || !p.manifests.empty()}
	for i := range usage.Allowed {
		s.Requests += usage.Allowed[i].Count
	}
	for i := range usage.Refused {
		s.Refused = append(s.Refused, CountedRequest{usage.Refused[i].request(usage.User), usage.Refused[i].Count})
	}
	needed := grantSet{}
	for _, bundle := range plan.Bundles() {
		for _, g := range bundle.Grants {
			needed[g.Request] = true
		}
	}
	s.Needed = len(needed)
	s.compare(p.presentHoldings(usage), needed)
	return s
}

// presentHoldings goes by the cluster, or else the manifests. Unless that is all of a cluster, the bindings that the log names count too.
func (p *jobPlanner) presentHoldings(usage *Usage) []holding {
	id, read := rbac.Identify(usage.User), p.manifests
	if !p.cluster.empty() {
		read = p.cluster
	}
	held := slices.Clone(read.holdingsOf(id).all)
	if read.hasEveryRole {
		return held
	}
	logged := newPolicy(&Evidence{Bindings: append(slices.Clone(usage.Allowing), mastersBinding), Groups: p.evidence.Groups}, "", OriginPasted)
	for _, h := range logged.holdingsOf(id).all {
		isRead := func(other holding) bool {
			return other.binding.Kind == h.binding.Kind && other.binding.Name == h.binding.Name
		}
		if !slices.ContainsFunc(held, isRead) {
			held = append(held, h)
		}
	}
	return held
}

// mastersBinding is in every cluster, and in no reason: that group is allowed before RBAC is asked.
var mastersBinding = Binding{
	Source: Source{Origin: OriginPasted}, Kind: KindClusterRoleBinding, Name: "cluster-admin",
	RoleRef:  rbacv1.RoleRef{Kind: string(KindClusterRole), Name: "cluster-admin"},
	Subjects: []rbacv1.Subject{{Kind: rbacv1.GroupKind, Name: "system:masters"}},
}

func (s *Shrink) compare(present []holding, needed grantSet) {
	id := rbac.Identify(s.Subject)
	held := map[Request]bool{}
	for _, h := range present {
		if slices.Contains(rolesForEveryone, h.binding.RoleRef.Name) {
			continue
		}
		isWide := h.role == nil && !h.policy.hasEveryRole
		for _, r := range permissionsOf([]holding{h}, id.User) {
			isWide = isWide || !needed.includes(r)
			if !held[r] && !needed.includes(r) {
				s.Unused = append(s.Unused, UnusedRight{r, Risk(risk.Of(rbac.Request(r)).Level)})
			}
			held[r] = true
		}
		if isWide {
			s.Wide = append(s.Wide, h.asWide(id))
		}
	}
	s.Held = len(held)
	slices.SortStableFunc(s.Unused, compareRights)
}

func (h holding) asWide(id rbac.Identity) WideBinding {
	wide := WideBinding{Binding: h.bindingPlace().String(), Role: h.rolePlace().String()}
	groups := h.policy.groupsOf(id)
	for _, subject := range h.binding.Subjects {
		if subject.Kind == rbacv1.GroupKind && slices.Contains(groups, subject.Name) {
			wide.Group = subject.Name
		}
		wide.IsShared = wide.IsShared || !h.names(subject, id)
	}
	// A reason does not show the other subjects, and a command must not guess a namespace.
	lacksNamespace := h.binding.Kind == KindRoleBinding && h.binding.Namespace == ""
	if !h.binding.Origin.Trusted() || lacksNamespace || wide.Group != "" {
		return wide
	}
	remove, undo := h.deletion(id)
	if wide.IsShared {
		remove, undo = h.withdrawal(id)
	}
	wide.Remove, wide.Undo = remove.String(), undo.String()
	return wide
}

func (h holding) deletion(id rbac.Identity) (remove, undo command) {
	kind, ref := strings.ToLower(string(h.binding.Kind)), h.binding.RoleRef
	subject := "--user=" + id.User
	if id.IsAccount() {
		subject = "--serviceaccount=" + id.String()
	}
	remove = kubectl(h.namespace, "delete", kind+"/"+h.binding.Name)
	return remove, kubectl(h.namespace, "create", kind, argument(h.binding.Name), "--"+strings.ToLower(ref.Kind)+"="+ref.Name, subject)
}

// withdrawal takes one subject out of a binding. The patch fails if the list has changed since it was read.
func (h holding) withdrawal(id rbac.Identity) (remove, undo command) {
	type operation struct {
		Op    string          `json:"op"`
		Path  string          `json:"path"`
		Value *rbacv1.Subject `json:"value,omitempty"`
	}
	var removing, undoing []operation
	for i, subject := range slices.Backward(h.binding.Subjects) {
		if !h.names(subject, id) {
			continue
		}
		if subject.Kind == rbacv1.UserKind {
			subject.APIGroup = rbacv1.GroupName // The server fills that in.
		}
		path := fmt.Sprint("/subjects/", i)
		removing = append(removing, operation{"test", path, &subject}, operation{Op: "remove", Path: path})
		undoing = append(undoing, operation{"add", "/subjects/-", &subject})
	}
	patch := func(operations []operation) command {
		text, _ := json.Marshal(operations) // They are plain data.
		return kubectl(h.namespace, "patch", strings.ToLower(string(h.binding.Kind))+"/"+h.binding.Name, "--type=json", "-p", string(text))
	}
	return patch(removing), patch(undoing)
}
