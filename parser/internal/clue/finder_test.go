package clue

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func finderOf(phrases ...string) *Finder {
	finder := &Finder{}
	for group, phrase := range phrases {
		finder.Add(phrase, group)
	}
	return finder
}

func TestContains(t *testing.T) {
	finder := finderOf("the quick brown fox")
	for _, c := range []struct {
		name, text string
		want       bool
	}{
		{"whole", "see the quick brown fox run", true},
		{"absent", "see the slow green frog run", false},
		{"only its start", "see the quick green frog", false},
		{"only its end", "see a slow, thick brown fox run", false},
		{"cut off by the block's end", "see the quick br", true},
		{"cut off by the block's start", "k brown fox run", true},
		{"border after", "see the quick b   │\n", true},
		{"quote mark before", "x\n> k brown fox run", true},
		{"escaped newline after", `see the quick b\\nx`, true},
		{"escaped newline before", `x\nk brown fox run`, true},
		{"colour before", "x\x1b[0mk brown fox run", true},
		{"Docker's piece ends", `{"log":"the quick b","stream":"stderr"}`, true},
		{"Docker's piece begins", `{"log":"k brown fox run"}`, true},
		{"CRI's piece begins", "2026-03-12T09:00:00Z stderr F k brown fox run", true},
		{"empty", "", false},
	} {
		if got := finder.Contains([]byte(c.text)); got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}

func TestNextFindsAPhraseAtAnyAlignment(t *testing.T) {
	const phrase = "ninebytes"
	finder := finderOf(phrase)
	for before := range 40 {
		for after := range 24 {
			text := []byte(strings.Repeat(".", before) + phrase + strings.Repeat(".", after))
			if hit := finder.Next(text, 0); hit < before || hit >= before+len(phrase) {
				t.Fatalf("%s: the hit is at %d", text, hit)
			}
			if hit := finder.Next(text, before+len(phrase)); hit != -1 {
				t.Fatalf("%s: there is a second hit at %d", text, hit)
			}
		}
	}
}

func TestEighteenBytesSurviveABreakAnywhere(t *testing.T) {
	const phrase = "abcdefghijklmnopqr"
	finder := finderOf(phrase)
	for cut := range len(phrase) {
		text := "xx" + phrase[:cut] + "\n" + phrase[cut:] + "xx"
		if !finder.Contains([]byte(text)) {
			t.Errorf("%q is missed", text)
		}
	}
}

func TestGroupsIn(t *testing.T) {
	finder := finderOf("first phrase", "other words", "first phrase")
	finder.Add("another way", 1)
	finder.Add("of no group", NoGroup)
	for text, want := range map[string][]int{
		"other words, another way":  {1},
		"other words, first phrase": {0, 1, 2},
		"one of no group":           nil,
	} {
		if got := finder.GroupsIn([]byte(text), []int{7}); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestAnyNumberOfGroups(t *testing.T) {
	var phrases []string
	for group := range 300 {
		phrases = append(phrases, fmt.Sprintf("<%03d> phrase <%03d>", group, group))
	}
	finder := finderOf(phrases...)
	for group, phrase := range phrases {
		got := finder.GroupsIn([]byte("a "+phrase+" b"), nil)
		if !slices.Equal(got, []int{group}) {
			t.Errorf("%q is in groups %v", phrase, got)
		}
	}
}

func TestShortPhraseIsRefused(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("a phrase that can never be found was accepted")
		}
	}()
	finderOf("12345678")
}

func TestRarestPart(t *testing.T) {
	for _, c := range []struct{ phrase, common, want string }{
		{"short phrase", "short phrase", "short phrase"},
		{"abcdefghijklmnopqrstuvwxyz", "", "abcdefghijklmnopqr"},
		{"abcdefghijklmnopqrstuvwxyz", "abcdefgh", "defghijklmnopqrstu"},
	} {
		if got := RarestPart(c.phrase, c.common); got != c.want {
			t.Errorf("%q beside %q: got %q, want %q", c.phrase, c.common, got, c.want)
		}
	}
}
