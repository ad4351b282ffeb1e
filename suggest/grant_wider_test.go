package suggest_test

import (
	"slices"
	"testing"

	"github.com/rbactriage/rbactriage/parser"
	"github.com/rbactriage/rbactriage/suggest"
)

func preferring(variants ...suggest.Variant) suggest.Options {
	return suggest.Options{Prefer: variants}
}

func TestPreferredScopeAndNamesCombine(t *testing.T) {
	const wide, pinned, unpinned = suggest.VariantClusterWide, suggest.VariantPinned, suggest.VariantUnpinned
	service, status := denied(op, "get services web", "team"), denied(op, "update stores.x.io/status main", "team")
	for _, s := range []scenario{
		{name: "the scope alone keeps the name", log: service, options: preferring(wide), want: `missing-rule cluster-role low: get services "web"`},
		{name: "the name alone keeps the scope", log: service, options: preferring(unpinned), want: "missing-rule role low: get services@team", says: "these permissions on every name."},
		{name: "both", log: service, options: preferring(wide, unpinned), want: "missing-rule cluster-role low: get services", says: "on every name in every namespace"},
		{name: "both, the name first", log: service, options: preferring(unpinned, wide), want: "missing-rule cluster-role low: get services"},
		{name: "pinned in every namespace", log: status, options: preferring(wide, pinned), want: `missing-rule cluster-role low: update stores.x.io/status "main"`},
		{name: "the first form of the name", log: status, options: preferring(pinned, unpinned, wide), want: `missing-rule cluster-role low: update stores.x.io/status "main"`},
		{name: "no name to drop", log: status, options: preferring(unpinned, wide), want: "missing-rule cluster-role low: update stores.x.io/status"},
		{name: "no scope to widen", log: denied(op, "get storageclasses.storage.k8s.io fast", ""), options: preferring(wide, unpinned),
			want: "missing-rule cluster-role low: get storageclasses.storage.k8s.io"},
		{name: "what becomes critical is withheld", log: denied(op, "create pods/exec web", "team"), options: preferring(wide, unpinned),
			want: "missing-rule cluster-role critical: create pods/exec needs --allow-critical"},
	} {
		s.run(t)
	}
}

func TestAnAlternativeIsWhatAddingItsFlagGives(t *testing.T) {
	grantsOf := func(plan suggest.Plan, isIt func(suggest.Fix) bool) []suggest.Grant {
		return plan.Fixes[slices.IndexFunc(plan.Fixes, isIt)].Grants
	}
	for _, test := range []struct {
		request      string
		first, added suggest.Variant
	}{
		{"get secrets db", suggest.VariantClusterWide, suggest.VariantUnpinned},
		{"get secrets db", suggest.VariantUnpinned, suggest.VariantClusterWide},
		{"update stores.x.io/status main", suggest.VariantClusterWide, suggest.VariantPinned},
		{"update stores.x.io/status main", suggest.VariantPinned, suggest.VariantClusterWide},
	} {
		findings := parser.Parse(denied(op, test.request, "team"))
		offered := grantsOf(suggest.Suggest(findings, preferring(test.first)), func(f suggest.Fix) bool { return f.Variant == test.added })
		taken := grantsOf(suggest.Suggest(findings, preferring(test.first, test.added)), func(f suggest.Fix) bool { return f.Recommended })
		if !slices.Equal(offered, taken) {
			t.Errorf("%+v: offered %+v, but gave %+v", test, offered, taken)
		}
	}
}
