package suggest

import "github.com/rbactriage/rbactriage/parser"

// requestGroup is the requests that one finding stands for. They differ only in a name that varies.
type requestGroup struct {
	finding  parser.Finding
	requests []Request
}

// groupRequests folds requests as their denials would fold, so that both get the same ID. It keeps every name.
func groupRequests(requests []Request) []*requestGroup {
	var groups []*requestGroup
	byID, seen := map[string]*requestGroup{}, map[Request]bool{}
	for _, r := range requests {
		denial := denialOf(r)
		id := parser.FindingID(&denial)
		if byID[id] == nil {
			byID[id] = &requestGroup{finding: parser.Finding{ID: id, Denial: denial}}
			groups = append(groups, byID[id])
		}
		group := byID[id]
		group.finding.Count++
		if seen[r] {
			continue
		}
		seen[r] = true
		group.requests = append(group.requests, r)
		if r.Name != "" && denial.NameVaries() {
			group.finding.Names = append(group.finding.Names, r.Name)
		}
	}
	return groups
}

func denialOf(r Request) parser.Denial {
	return parser.Denial{
		Kind: parser.KindRBAC, User: r.User, Verb: r.Verb, Group: r.Group, Resource: r.Resource, Subresource: r.Subresource,
		Name: r.Name, Namespace: r.Namespace, Path: r.Path,
	}
}

func (p *planner) readRequests(group *requestGroup) problem {
	r := p.startReading(&group.finding)
	r.denied = group.requests
	r.naming = namingOf(&r.Denial)
	return r.conclude()
}
