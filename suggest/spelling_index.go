package suggest

import (
	"strings"

	"github.com/rbactriage/rbactriage/internal/builtin"
)

// spellings finds the resources in rules that may be meant for another, without comparing every pair.
// It must find all that [knowledge.misspellsResource] accepts, and may find more.
//
// Two words are one slip apart only if dropping at most one letter from each makes them equal.
// So each word is filed, and looked up, under all such forms.
type spellings struct {
	known map[string]bool
	// unfiled wait for a look-up, which most runs never make.
	unfiled []string
	byForm  map[string][]string
}

func (s *spellings) add(written string) {
	if s.known == nil {
		s.known, s.byForm = map[string]bool{}, map[string][]string{}
	}
	if !s.known[written] {
		s.known[written] = true
		s.unfiled = append(s.unfiled, written)
	}
}

// like may list a word several times.
func (s *spellings) like(resource string) []string {
	for _, written := range s.unfiled {
		s.file(written)
	}
	s.unfiled = nil
	var found []string
	for _, form := range formsOf(resource) {
		found = append(found, s.byForm[form]...)
	}
	return found
}

func (s *spellings) file(written string) {
	lower := strings.ToLower(written)
	guess, _ := builtin.Plural("no such group", written)
	meanings := append(splitList(lower), guess)
	for _, kind := range builtin.Named(written) {
		meanings = append(meanings, kind.Resource)
	}
	forms := formsOf(lower)
	for _, meaning := range meanings {
		forms = append(forms, stemOf(meaning))
	}
	for _, form := range forms {
		if words := s.byForm[form]; len(words) == 0 || words[len(words)-1] != written {
			s.byForm[form] = append(words, written)
		}
	}
}

// formsOf gives a word's stem, and that stem without each letter in turn.
func formsOf(word string) []string {
	stem := stemOf(word)
	forms := []string{stem}
	for i := range len(stem) {
		forms = append(forms, stem[:i]+stem[i+1:])
	}
	return forms
}

// stemOf bounds the work on a very long word. Words that are one slip apart have stems that share a form.
func stemOf(word string) string {
	const longest = 64
	return word[:min(len(word), longest)]
}
