package suggest

import (
	"cmp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rbactriage/rbactriage/internal/builtin"
)

// knowledge is the evidence, indexed and sorted by trust.
type knowledge struct {
	evidence *Evidence
	// all explains denials. Only cluster and manifests decide what is held.
	all, cluster, manifests *policy
	kinds                   map[schema.GroupResource]*APIKind
	accounts                map[string][]Account
	workloads               map[string][]Workload
}

func newKnowledge(options *Options) knowledge {
	e := &options.Evidence
	k := knowledge{
		evidence:  e,
		all:       newPolicy(e, options.Namespace, OriginManifests, OriginCluster, OriginPasted),
		cluster:   newPolicy(e, options.Namespace, OriginCluster),
		manifests: newPolicy(e, options.Namespace, OriginManifests),
		kinds:     map[schema.GroupResource]*APIKind{}, accounts: map[string][]Account{}, workloads: map[string][]Workload{},
	}
	for i := range e.Kinds {
		kind := &e.Kinds[i]
		key := schema.GroupResource{Group: kind.Group, Resource: kind.Resource}
		if known := k.kinds[key]; known == nil || known.Origin == OriginPasted || kind.Origin == OriginCluster {
			k.kinds[key] = kind
		}
	}
	for _, account := range e.Accounts {
		k.accounts[account.Name] = append(k.accounts[account.Name], account)
	}
	for _, w := range e.Workloads {
		account := cmp.Or(w.ServiceAccount, "default")
		k.workloads[account] = append(k.workloads[account], w)
	}
	return k
}

// holds reports whether trusted evidence shows that a request is allowed now.
func (k *knowledge) holds(r Request) bool {
	if allowed, reviewed := k.evidence.Reviews[r]; reviewed {
		return allowed
	}
	if k.cluster.empty() {
		return k.manifests.allowing(r) != nil
	}
	return k.cluster.allowing(r) != nil
}

// scopeOf gives a kind's scope from trusted sources alone.
func (k *knowledge) scopeOf(r Request) builtin.Scope {
	if kind := k.kinds[schema.GroupResource{Group: r.Group, Resource: r.Resource}]; kind != nil && kind.Origin != OriginPasted {
		return builtin.ScopeOf(kind.Namespaced)
	}
	kind, _ := builtin.Lookup(r.Group, r.Resource)
	return kind.Scope
}

// claimedScopeOf believes pasted text too. It is for decisions that cannot widen a grant.
func (k *knowledge) claimedScopeOf(r Request) builtin.Scope {
	scope := k.scopeOf(r)
	if kind := k.kinds[schema.GroupResource{Group: r.Group, Resource: r.Resource}]; kind != nil && scope == builtin.UnknownScope {
		return builtin.ScopeOf(kind.Namespaced)
	}
	return scope
}

// resourceOf finds the resource for a kind or plural name. known is false for a guess.
func (k *knowledge) resourceOf(group, name string) (resource string, known bool) {
	for _, kind := range k.evidence.Kinds {
		if kind.Origin != OriginPasted && kind.Group == group && (strings.EqualFold(kind.Kind, name) || kind.Resource == name) {
			return kind.Resource, true
		}
	}
	return builtin.Plural(group, name)
}

func (k *knowledge) accountExists(namespace, name string, viewer identity) bool {
	return slices.ContainsFunc(k.accounts[name], func(a Account) bool { return k.all.namespaceFor(a.Namespace, viewer) == namespace })
}

func (k *knowledge) workloadsOf(id identity) []string {
	var names []string
	for _, w := range k.workloads[id.account] {
		if k.all.namespaceFor(w.Namespace, id) == id.namespace {
			names = append(names, w.Kind+" "+id.namespace+"/"+w.Name+w.suffix())
		}
	}
	return names
}

// assumeAbsent marks a claim that rests on something not being in the evidence.
func (k *knowledge) assumeAbsent(claim string) []string {
	if k.evidence.Complete {
		return nil
	}
	return []string{claim}
}

// meantKind finds the built-in kind that a request names under the wrong group or spelling.
func (k *knowledge) meantKind(r Request) (Request, bool) {
	named := builtin.Named(r.Resource)
	closedGroup := builtInGroup(r.Group) && r.Group != "*" || among(r.Group, rbacv1.GroupName, "networking.k8s.io", "storage.k8s.io", "coordination.k8s.io")
	// OpenShift 3 served its own kinds in the core group too.
	if len(named) == 0 || !closedGroup || k.scopeOf(r) != builtin.UnknownScope || strings.HasSuffix(named[0].Group, ".openshift.io") {
		return Request{}, false
	}
	return Request{Group: named[0].Group, Resource: named[0].Resource}, true
}

// builtInGroup reports whether no CRD can add a kind to this group.
func builtInGroup(group string) bool { return !strings.Contains(group, ".") }
