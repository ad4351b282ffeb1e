package suggest

import (
	"fmt"
	"slices"

	"github.com/rbactriage/rbactriage/internal/rbac"
	"github.com/rbactriage/rbactriage/parser"
)

// problem is what stage 1 makes of a finding. Nothing changes it afterwards.
type problem struct {
	*refusal
	// Exactly one of these is set.
	advice advice
	gap    *gap
	demand *demand
}

// refusal is a finding, with its gaps filled as far as they can be.
type refusal struct {
	*parser.Finding
	// detail is never nil.
	detail *parser.Detail
	// id is who was refused.
	id          rbac.Identity
	client      client
	choice      Choice
	facts       Facts
	assumptions []assumption
	needs       []Need
	// foreign says that another identity's pod reported this denial, and the user did not vouch for it.
	foreign bool
}

// assumption is a value that no message or flag gave. A flag withdraws those on its topic.
type assumption struct {
	topic parser.Topic
	claim fmt.Stringer
}

// gap is a refusal that a grant would fix, if its needs were met.
type gap struct {
	*refusal
	story
	// known are the requests as far as they could be read. There may be none.
	known []Request
}

// demand is a refusal that ends once some requests are allowed.
type demand struct {
	*refusal
	story
	// requests is never empty. The causes examine the first, which stands for the rest.
	requests []Request
	first    Request
}

// story is what a kind of denial adds to its requests.
type story struct {
	// explanation says how a denial that does not name these requests comes down to them.
	explanation gist
	steps       []step
	// alternatives are the fixes peculiar to the kind.
	alternatives []proposal
	// mistakes are the faults of a role that the subject tried to write.
	mistakes *roleMistakes
	naming   naming
	// onlyRBAC says that the check reads the subject's roles, and asks no other authorizer.
	onlyRBAC bool
	// supply replaces the usual words on how to meet a need.
	supply map[Need]step
}

// naming says what the names in a demand's requests are.
type naming int

const (
	// namesSeen are objects that the next retry will ask for again.
	namesSeen naming = iota
	// namesVary are objects too, but the next retry will ask for others.
	namesVary
	// namesRevised are never asked for again, so a pin is not even an alternative.
	namesRevised
	// namesRequired are part of what must be held, so they stay as the message has them.
	namesRequired
)

func (n naming) varies() bool { return n == namesVary || n == namesRevised }

func namingOf(d *parser.Denial) naming {
	if d.NameVaries() {
		return namesVary
	}
	return namesSeen
}

func (r *refusal) lacks(needs ...Need) bool {
	return slices.ContainsFunc(needs, func(need Need) bool { return slices.Contains(r.needs, need) })
}

// object is the type of the object that was refused.
func (r *refusal) object() Request { return Request{Group: r.Group, Resource: r.Resource} }

// finding gives the problem as a plan shows it.
func (p problem) finding(offers []offer) Finding {
	f := Finding{Finding: *p.Finding, Needs: flagsFor(p.needs), Risk: RiskLow, offers: offers}
	f.Assumed, f.Assumptions = nil, nil
	for _, a := range p.assumptions {
		typed, fromParser := a.claim.(parser.Assumption)
		if !fromParser {
			typed = parser.Assumption{Topic: parser.TopicOther, Value: a.claim.String()}
		}
		f.Assumed = append(f.Assumed, typed)
		f.Assumptions = append(f.Assumptions, typed.String())
	}
	if p.demand != nil {
		f.Requests, f.OnlyRBAC = p.demand.requests, p.demand.onlyRBAC
	}
	if chosen := f.recommended(); chosen != nil {
		f.Risk = chosen.highest()
	}
	return f
}
