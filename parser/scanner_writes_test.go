package parser

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rbactriage/rbactriage/corpus"
)

func denialsOfWrites(writes ...string) []Denial {
	var denials []Denial
	s := NewScanner(func(d Denial) { denials = append(denials, d) })
	for _, text := range writes {
		_, _ = s.Write([]byte(text)) // Write never fails.
	}
	_ = s.Close() // What was read stands.
	return denials
}

// Most examples have no logger's header, so only their words show where one ends and the next begins.
func TestAbuttingRecordsGiveTheSameInAnyWrites(t *testing.T) {
	examples := corpus.Examples()
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		text := ""
		for range 4 {
			example := examples[random.IntN(len(examples))]
			text += strings.TrimSuffix(example.Input, "\n") + "\n"
		}
		atOnce := denialsOfWrites(text)
		byLine := denialsOfWrites(slices.Collect(strings.Lines(text))...)
		if !reflect.DeepEqual(atOnce, byLine) {
			t.Fatalf("one write gives %d denials, which differ from the %d of a write for each line:\n%s", len(atOnce), len(byLine), text)
		}
	}
}
