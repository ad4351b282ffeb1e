package parser

import "slices"

// explanations are the findings that may be the server's answer to a bare 403, which a client often logs on another line.
type explanations map[sourceAndResource][]*Finding

type sourceAndResource struct{ source, resource string }

func explanationsIn(findings []Finding) explanations {
	isBare := func(f Finding) bool { return f.Basis == BasisURL }
	if !slices.ContainsFunc(findings, isBare) {
		return nil
	}
	all := explanations{}
	for i := range findings {
		f := &findings[i]
		if f.Basis != BasisURL && f.Kind != KindUnauthenticated {
			key := sourceAndResource{f.Source, f.Resource}
			all[key] = append(all[key], f)
		}
	}
	return all
}

func (e explanations) explain(bare *Finding) bool {
	if slices.ContainsFunc(e[sourceAndResource{bare.Source, bare.Resource}], bare.isAnsweredBy) {
		return true
	}
	// A webhook's refusal names no object, so only its place ties it to the request.
	const nearbyLines = 30
	return slices.ContainsFunc(e[sourceAndResource{bare.Source, ""}], func(f *Finding) bool {
		distance := max(f.Line-bare.Line, bare.Line-f.Line)
		return distance <= nearbyLines && f.Path == "" && bare.mayMeetAdmission()
	})
}

func (f *Finding) isAnsweredBy(answer *Finding) bool {
	namesScope := answer.Namespace != "" || answer.Kind == KindRBAC && !answer.Lacks(PartScope)
	if namesScope && answer.Namespace != f.Namespace {
		return false
	}
	if !answer.Lacks(PartRequest) && answer.Group != f.Group {
		return false
	}
	if f.Name != "" && answer.Name != "" && answer.Name != f.Name && !slices.Contains(answer.Names, f.Name) {
		return false
	}
	switch {
	case answer.Basis == BasisCreateCheck:
		return f.isStream() || f.mayMeetAdmission()
	case answer.Kind != KindRBAC && answer.Kind != KindOpaque:
		return f.mayMeetAdmission()
	case answer.Lacks(PartRequest):
		return true
	case answer.Subresource != f.Subresource:
		return false
	default:
		// When a websocket's GET is refused, kubectl tries a POST and prints only that answer.
		return f.Verb == "" || f.Verb == answer.Verb || f.isStream()
	}
}

func (d *Denial) mayMeetAdmission() bool {
	return d.isStream() || d.Verb != "get" && !d.listsOrWatches()
}
