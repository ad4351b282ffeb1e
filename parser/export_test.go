package parser

import (
	"slices"

	"github.com/rbactriage/rbactriage/parser/internal/logtext"
)

// FamilyInfo is what the tests may know of an entry of the families table.
type FamilyInfo struct {
	Kind  Kind
	Clues []string
}

// Families describes the table, in its order.
func Families() []FamilyInfo {
	var all []FamilyInfo
	for _, f := range families {
		all = append(all, FamilyInfo{Kind: f.kind, Clues: f.clues})
	}
	return all
}

// FamilyOf returns the index of the family that read d from input, or -1.
func FamilyOf(d Denial, input string) int {
	var unwrapper logtext.Unwrapper
	text := unwrapper.Unwrap([]byte(input))
	return slices.IndexFunc(families, func(f family) bool {
		for _, words := range f.openings {
			for at := text.Find(0, words); at >= 0; at = text.Find(at+1, words) {
				r := reading{Cursor: text.CursorAt(at)}
				r.Kind, r.start, r.opening = f.kind, at, at
				r.KnownPhrases = f.phrases
				isMessage := f.read(&r)
				if isMessage && r.Kind == d.Kind && logtext.Spaced(text.Plain[r.start:r.Pos]) == d.Message {
					return true
				}
			}
		}
		return false
	})
}
