package parser

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rbactriage/rbactriage/parser/internal/clue"
)

func TestFamiliesAreComplete(t *testing.T) {
	for place, family := range families {
		t.Run(fmt.Sprintf("%d-%s", place, family.kind), func(t *testing.T) {
			if family.kind == "" {
				t.Error("it has no kind")
			}
			if family.read == nil {
				t.Error("it has no reader")
			}
			if len(family.openings) == 0 || slices.Contains(family.openings, "") {
				t.Errorf("its openings are %q", family.openings)
			}
			if len(family.clues) == 0 {
				t.Error("it has no clue")
			}
			for _, phrase := range family.clues {
				if len(phrase) < clue.MinLength {
					t.Errorf("the clue %q is shorter than %d bytes", phrase, clue.MinLength)
				}
			}
		})
	}
}

func TestEachClueLeadsToItsFamily(t *testing.T) {
	finder := knownFamilies().finder
	for place, family := range families {
		for _, phrase := range family.clues {
			found := finder.GroupsIn([]byte("some "+phrase+" text"), nil)
			if !slices.Contains(found, place) {
				t.Errorf("%q leads to the families %v, and not to %d (%s)", phrase, found, place, family.kind)
			}
		}
	}
}

func TestEveryFamilyOfALongTableRuns(t *testing.T) {
	var table []family
	var log strings.Builder
	var want []Kind
	for i := range 100 {
		kind := Kind(fmt.Sprint("kind-", i))
		opening := fmt.Sprintf("rule %03d refused", i)
		table = append(table, phrased(kind, wholeReason, opening))
		fmt.Fprintf(&log, "level=error %s it\n", opening)
		want = append(want, kind)
	}

	var got []Kind
	scanner := newScanner(indexFamilies(table), func(d Denial) { got = append(got, d.Kind) })
	fmt.Fprint(scanner, log.String())
	err := scanner.Close()
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and error %v, want one denial of each kind", got, err)
	}
}
