package suggest

import (
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/internal/risk"
	"github.com/rbactriage/rbactriage/parser"
)

// history is a job's calls, indexed to tell where a name came from.
type history struct {
	calls []Call
	// listed and informed give the first call that read a whole collection, and the first by an informer.
	listed, informed map[collection]int
	objects          map[object]objectHistory
	generateNames    map[collection][]string
}

type collection struct{ group, resource, namespace string }

type object struct {
	collection
	name string
}

type objectHistory struct {
	firstCall                         int
	created, owned, appliedServerSide bool
}

// precededBy adds an earlier call.
func (o objectHistory) precededBy(c Call, index int) objectHistory {
	o.firstCall = index
	o.owned = o.owned || c.Owned
	if c.Subresource == "" {
		o.appliedServerSide = o.appliedServerSide || c.ServerSide
		o.created = o.created || c.ServerSide || c.Verb == "create"
	}
	return o
}

func collectionOf(r Request) collection { return collection{r.Group, r.Resource, r.Namespace} }

func objectOf(r Request) object { return object{collectionOf(r), r.Name} }

func newHistory(calls []Call) history {
	h := history{
		calls: calls, listed: map[collection]int{}, informed: map[collection]int{},
		objects: map[object]objectHistory{}, generateNames: map[collection][]string{},
	}
	for i, c := range slices.Backward(calls) {
		where := collectionOf(c.Request)
		switch {
		case c.Name != "":
			h.objects[objectOf(c.Request)] = h.objects[objectOf(c.Request)].precededBy(c, i)
		case c.GenerateName != "":
			h.generateNames[where] = appendNew(h.generateNames[where], c.GenerateName)
		case c.isListOrWatch():
			h.listed[where] = i
			if c.Caller == parser.CallerReflector {
				h.informed[where] = i
			}
		}
	}
	return h
}

func (h *history) names(r Request) bool {
	_, wasNamed := h.objects[objectOf(r)]
	return wasNamed
}

// variation is why the next run will ask for another name.
type variation string

const (
	helmRevision  variation = "Helm keeps each revision under a new one"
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
	case helmReleaseOf(r) != "":
		return helmRevision
	case slices.ContainsFunc(h.generateNames[collectionOf(r)], hasPrefix):
		return generated
	case r.Resource == "secrets" || r.Resource == "leases":
		return "" // Every name would reach others' credentials and locks.
	case r.Resource == "events" || parser.IsGeneratedName(r.Name):
		return generated
	case h.wasFound(r):
		return foundByList
	case h.objects[objectOf(r)].owned && len(h.informed) > 0:
		return namedByOwners
	}
	return ""
}

// wasFound reports whether the job learned an object's name from its collection.
// A plain list shows that only for what comes and goes, as a script may list a kind and then name one object.
func (h *history) wasFound(r Request) bool {
	known, wasNamed := h.objects[objectOf(r)]
	if known.created {
		return false
	}
	reads := h.informed
	if among(r.Resource, "pods", "nodes") || among(r.Subresource, "status", "finalizers") {
		reads = h.listed
	}
	for _, where := range []collection{collectionOf(r), collectionOf(r.in(""))} {
		if first, wasRead := reads[where]; wasRead && (!wasNamed || first < known.firstCall) {
			return true
		}
	}
	return false
}
