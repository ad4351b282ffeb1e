package suggest

import (
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/internal/risk"
	"github.com/rbactriage/rbactriage/parser"
)

// variation is why the next run will ask for another name.
type variation string

const (
	helmRevision  variation = "Helm keeps each revision under a new one"
	helmHook      variation = "a hook's name ends in the revision"
	generated     variation = "the names are generated"
	foundByList   variation = "the command works on whichever objects it finds"
	namedByOwners variation = "the command makes one for each owner that it finds"
)

// variationOf is empty for a name that stays the same.
func (h *history) variationOf(r Request) variation {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(r.Name, prefix) }
	switch {
	case r.pin() == risk.Essential:
		return ""
	case r.isHelmStorage() && h.storesReleases:
		return helmRevision
	case slices.ContainsFunc(h.generateNames[collectionOf(r)], hasPrefix):
		return generated
	case r.Resource == "secrets" || r.Resource == "leases":
		return "" // Every name would reach others' credentials and locks.
	case h.objects[objectOf(r)].hook && h.revisions[r.Name[strings.LastIndexByte(r.Name, '-')+1:]]:
		return helmHook
	case r.Resource == "events" || parser.IsGeneratedName(r.Name):
		return generated
	case h.typed[r.Name]:
		return ""
	case h.wasFound(r):
		return foundByList
	case h.objects[objectOf(r)].owned && len(h.informed) > 0:
		return namedByOwners
	}
	return ""
}

// wasFound reports whether the job learned an object's name from its collection.
func (h *history) wasFound(r Request) bool {
	known, wasNamed := h.objects[objectOf(r)]
	if known.created {
		return false
	}
	for _, where := range []collection{collectionOf(r), collectionOf(r.in(""))} {
		if first, wasRead := h.firstRead(r, where, known.firstSession); wasRead && (!wasNamed || first < known.firstCall) {
			return true
		}
	}
	return false
}

// firstRead counts another program's plain list only for what comes and goes, as a script may list a kind and then name one object.
func (h *history) firstRead(r Request, where collection, session string) (index int, wasRead bool) {
	switch {
	case among(r.Resource, "pods", "nodes") || among(r.Subresource, "status", "finalizers"):
		index, wasRead = h.listed[where]
	case session != "":
		index, wasRead = h.listedInSession[sessionRead{where, session}]
	default:
		index, wasRead = h.informed[where]
	}
	return index, wasRead
}
