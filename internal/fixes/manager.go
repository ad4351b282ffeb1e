package fixes

import "github.com/rbactriage/rbactriage/suggest"

const ourName = "rbactriage"

// managerMarks are the labels and annotations by which tools claim an object. Such a tool would put back what we delete.
var managerMarks = []struct{ key, manager string }{
	{"meta.helm.sh/release-name", "the Helm release"},
	{"argocd.argoproj.io/tracking-id", "Argo CD, as"},
	{"argocd.argoproj.io/instance", "the Argo CD application"},
	{"kustomize.toolkit.fluxcd.io/name", "the Flux Kustomization"},
	{"helm.toolkit.fluxcd.io/name", "the Flux HelmRelease"},
	{"kapp.k14s.io/app", "the kapp application"},
	{"applyset.kubernetes.io/part-of", "the ApplySet"},
	{"config.k8s.io/owning-inventory", "the inventory"},
	// Argo CD tracks by this label before version 3.
	{"app.kubernetes.io/instance", "the application"},
}

// managerOf names whoever else manages an object, or gives "".
func managerOf(object *Stored) string {
	if len(object.Owners) > 0 {
		return "its owner, " + object.Owners[0].Kind + " " + object.Owners[0].Name
	}
	for _, mark := range managerMarks {
		for _, values := range []map[string]string{object.Metadata.Annotations, object.Metadata.Labels} {
			if value := values[mark.key]; value != "" {
				return mark.manager + " " + value
			}
		}
	}
	if manager := object.Metadata.Labels[suggest.LabelManagedBy]; manager != ourName {
		return manager
	}
	return ""
}
