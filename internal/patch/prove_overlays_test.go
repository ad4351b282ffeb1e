package patch

import (
	"strings"
	"testing"
)

func TestOtherOverlaysAreUnharmed(t *testing.T) {
	const (
		inTheRole = "base/role.yaml\n+- apiGroups: [\"\"]\n+  resources: [events]\n+  verbs: [create]\n"
		withMore  = "resources: [../base, more.yaml]\nnamespace: dev\nnamePrefix: dev-\n"
	)
	bindingOf := func(subject string) string {
		binding := strings.Replace(bindingOfOp("Role", "op"), "  name: op\n", "  name: more\n", 1)
		return strings.Replace(binding, "{kind: ServiceAccount, name: op, namespace: system}", subject, 1)
	}
	devHas := func(more string) map[string]string {
		return map[string]string{"dev/kustomization.yaml": withMore, "dev/more.yaml": more}
	}
	devPatches := func(kind, operation string) map[string]string {
		return map[string]string{"dev/kustomization.yaml": "resources: [../base]\npatches: [{target: {kind: " + kind + "}, patch: '- " + operation + "'}]\n"}
	}
	events := creating("events", "shop")
	ownFile := "base/kustomization.yaml\n+  - op-events.yaml\nbase/op-events.yaml\n" + newRoleFile("Role", "op-events", "", "events")
	for _, c := range []sourceCase{
		{name: "its copy of the account gains", denied: events, files: devHas(bindingOf("{kind: ServiceAccount, name: op, namespace: system}")), want: inTheRole},
		{name: "it binds a group", denied: events, files: devHas(bindingOf("{kind: Group, name: devs}")), want: ownFile, note: "in dev it would also give group devs"},
		{name: "it binds another account", denied: events, files: devHas(bindingOf("{kind: ServiceAccount, name: ci, namespace: ci}")), want: ownFile, note: "also give ci:ci"},
		{
			name: "it adds a subject by a patch", denied: events, note: "also give amy",
			files: devPatches("RoleBinding", "{op: add, path: /subjects/-, value: {kind: User, name: amy}}"),
			want:  "prod/kustomization.yaml\n+- op-events.yaml\nprod/op-events.yaml\n" + newRoleFile("Role", "op-events", "", "events"),
		},
		{
			name: "it has the new role's name", denied: creating("persistentvolumes", ""), note: "in dev it would break the build",
			files: devHas(rbacHead + "ClusterRole\nmetadata:\n  name: op-persistentvolumes\n"),
			want:  "prod/kustomization.yaml\n+- op-persistentvolumes.yaml\nprod/op-persistentvolumes.yaml\n" + newRoleFile("ClusterRole", "op-persistentvolumes", "", "persistentvolumes"),
		},
		{name: "it did not build before", denied: events, files: map[string]string{"dev/kustomization.yaml": withMore}, want: inTheRole, note: "overlays use too: dev"},
	} {
		t.Run(c.name, func(t *testing.T) { c.run(t, baseAndOverlays()) })
	}
}
