package suggest

import (
	"slices"
	"strings"
	"unicode"

	"github.com/rbactriage/rbactriage/parser"
)

// history is a job's calls, indexed to tell where a name came from.
type history struct {
	calls []Call
	// listed gives the first call that read a whole collection, informed the first by a controller's informer,
	// and listedInSession the first by each kubectl process.
	listed, informed map[collection]int
	listedInSession  map[sessionRead]int
	objects          map[object]objectHistory
	generateNames    map[collection][]string
	// typed holds the words of the command line.
	typed map[string]bool
	// releases and revisions are those in Helm's storage that the job touched.
	releases, revisions   map[string]bool
	helmAppliesServerSide bool
	// storesReleases is false for a program that only reads a revision by its name.
	storesReleases bool
}

type collection struct{ group, resource, namespace string }

type sessionRead struct {
	collection
	session string
}

type object struct {
	collection
	name string
}

type objectHistory struct {
	firstCall                               int
	firstSession                            string
	created, owned, hook, appliedServerSide bool
}

func collectionOf(r Request) collection { return collection{r.Group, r.Resource, r.Namespace} }

func objectOf(r Request) object { return object{collectionOf(r), r.Name} }

func newHistory(job *Job) history {
	h := history{
		calls: job.Calls, listed: map[collection]int{}, informed: map[collection]int{}, listedInSession: map[sessionRead]int{},
		objects: map[object]objectHistory{}, generateNames: map[collection][]string{},
		typed: map[string]bool{}, releases: map[string]bool{}, revisions: map[string]bool{},
	}
	for word := range strings.FieldsFuncSeq(strings.Join(job.Args, " "), endsName) {
		h.typed[word] = true
	}
	for i, c := range slices.Backward(job.Calls) {
		where := collectionOf(c.Request)
		switch {
		case c.Name != "":
			h.objects[objectOf(c.Request)] = h.objects[objectOf(c.Request)].precededBy(c, i)
			h.noteHelm(c)
		case c.GenerateName != "":
			h.generateNames[where] = appendNew(h.generateNames[where], c.GenerateName)
		case c.isListOrWatch():
			h.noteList(c, i)
		}
	}
	return h
}

func endsName(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`/,;&|()="'`, r) }

func (h *history) noteHelm(c Call) {
	if release, revision := helmRevisionOf(c.Request); release != "" {
		h.releases[release], h.revisions[revision] = true, true
		h.storesReleases = h.storesReleases || c.Tool == ToolHelm || among(c.Verb, "create", "update")
	}
	if c.Tool == ToolHelm && c.ServerSide {
		h.helmAppliesServerSide = true
	}
}

func (h *history) noteList(c Call, index int) {
	where := collectionOf(c.Request)
	h.listed[where] = index
	if c.Session != "" {
		h.listedInSession[sessionRead{where, c.Session}] = index
	}
	// Helm and kubectl run informers only to wait.
	if c.Caller == parser.CallerReflector && c.Tool == "" {
		h.informed[where] = index
	}
}

// precededBy adds an earlier call.
func (o objectHistory) precededBy(c Call, index int) objectHistory {
	o.firstCall, o.firstSession = index, c.Session
	o.owned = o.owned || c.Owned
	o.hook = o.hook || c.Hook
	if c.Subresource == "" {
		o.appliedServerSide = o.appliedServerSide || c.ServerSide
		o.created = o.created || c.ServerSide || c.Verb == "create"
	}
	return o
}

func (h *history) names(r Request) bool {
	_, wasNamed := h.objects[objectOf(r)]
	return wasNamed
}

func (h *history) createdNamespace(name string) bool {
	return h.objects[objectOf(Request{Resource: "namespaces", Name: name, Namespace: name})].created
}

// helmRevisionOf reads the name under which Helm stores a revision: "sh.helm.release.v1.RELEASE.vN".
func helmRevisionOf(r Request) (release, revision string) {
	rest, isRevision := strings.CutPrefix(r.Name, "sh.helm.release.v1.")
	end := strings.LastIndex(rest, ".v")
	if !isRevision || end < 0 || !among(r.groupResource(), "secrets", "configmaps") {
		return "", ""
	}
	return rest[:end], rest[end+len(".v"):]
}

func (r Request) isHelmStorage() bool {
	release, _ := helmRevisionOf(r)
	return release != ""
}
