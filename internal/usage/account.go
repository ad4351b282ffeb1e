package usage

import (
	"regexp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/rbactriage/rbactriage/internal/rbac"
	"github.com/rbactriage/rbactriage/internal/risk"
	"github.com/rbactriage/rbactriage/parser"
	"github.com/rbactriage/rbactriage/suggest"
)

// maxRemembered bounds each of a user's lists of reasons and bodies.
const maxRemembered = 1000

// account is one user's usage so far.
type account struct {
	suggest.Usage
	allowed, refused uses
	// seen holds the reasons and the bodies that have been read.
	seen map[string]bool
}

func newAccount(user string) *account {
	return &account{Usage: suggest.Usage{User: user}, seen: map[string]bool{}}
}

func (a *account) isNew(text string) bool {
	if text == "" || a.seen[text] || len(a.seen) == maxRemembered {
		return false
	}
	a.seen[text] = true
	return true
}

func (a *account) learnFrom(e *parser.AuditEntry, outcome outcome) {
	a.Groups = union(a.Groups, e.Groups)
	if outcome != allowed {
		return
	}
	if a.isNew(e.Reason) {
		a.Allowing = append(a.Allowing, bindingIn(e.Reason, e.User)...)
	}
	if e.Group == rbacv1.GroupName && e.Verb != "delete" {
		a.learnWritten(e)
	}
}

// RBAC: allowed by RoleBinding "deploy/shop" of ClusterRole "admin" to ServiceAccount "bot/ci"
var allowedBy = regexp.MustCompile(`allowed by (\w*RoleBinding) "([^"]+)" of (\w*Role) "([^"]+)" to (\w+) "([^"]+)"`)

func bindingIn(reason, user string) []suggest.Binding {
	found := allowedBy.FindStringSubmatch(reason)
	if found == nil {
		return nil
	}
	name, namespace, _ := strings.Cut(found[2], "/")
	subject := rbac.Identify(user).Subject()
	if found[5] == rbacv1.GroupKind {
		subject = rbacv1.Subject{Kind: rbacv1.GroupKind, Name: found[6]}
	}
	return []suggest.Binding{{
		Source: suggest.Source{Origin: suggest.OriginPasted}, Kind: suggest.ObjectKind(found[1]), Name: name, Namespace: namespace,
		RoleRef: rbacv1.RoleRef{Kind: found[3], Name: found[4]}, Subjects: []rbacv1.Subject{subject},
	}}
}

// uses are distinct requests, in the order first seen.
type uses struct {
	list   []suggest.Use
	places map[suggest.Request]int
	// names counts those of each request without its name.
	names map[suggest.Request]int
}

// maxNames is how many objects of one kind are still taken to be a fixed set.
const maxNames = 32

// fold counts a use that is known, and reports whether it was. Past maxNames a new name is dropped, unless that would expose secrets or the like.
func (u *uses) fold(use *suggest.Use) bool {
	at, isKnown := u.places[use.Request]
	if !isKnown && u.hasTooManyNames(use) {
		use.Name = ""
		at, isKnown = u.places[use.Request]
	}
	if !isKnown {
		return false
	}
	known := &u.list[at]
	known.Count++
	known.Created, known.ServerSide, known.HasBody = known.Created || use.Created, known.ServerSide || use.ServerSide, known.HasBody || use.HasBody
	known.Succeeded = known.Succeeded || use.Succeeded
	if known.Caller == "" {
		known.Caller = use.Caller
	}
	known.Signers, known.BlockedOwners = union(known.Signers, use.Signers), union(known.BlockedOwners, use.BlockedOwners)
	return true
}

func (u *uses) hasTooManyNames(use *suggest.Use) bool {
	r := use.Request
	// What a role or a binding grants is found by its name.
	if r.Group == rbacv1.GroupName {
		return false
	}
	isHelmRevision := use.Tool == suggest.ToolHelm && strings.HasPrefix(r.Name, "sh.helm.release.v1.")
	mayDropName := isHelmRevision || risk.PinOf(rbac.Request(r)) == risk.Loose || r.Verb == "create" && r.Subresource == ""
	r.Name = ""
	return mayDropName && u.names[r] >= maxNames
}

func (u *uses) add(use suggest.Use) {
	if u.places == nil {
		u.places, u.names = map[suggest.Request]int{}, map[suggest.Request]int{}
	}
	u.places[use.Request] = len(u.list)
	u.list = append(u.list, use)
	use.Name = ""
	u.names[use.Request]++
}

func union[T comparable](known, more []T) []T {
	for _, item := range more {
		if !slices.Contains(known, item) && len(known) < maxRemembered {
			known = append(slices.Clip(known), item)
		}
	}
	return known
}
