package parser_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/rbactriage/rbactriage/corpus"
	"github.com/rbactriage/rbactriage/parser"
)

// everyInput is the corpus, and a message for each detail and each assumption that the corpus may lack.
func everyInput() []string {
	inputs := []string{"pods is forbidden: User \"amy@exam\nple.com\" cannot list resource \"pods\" in API group \"\" at the cluster scope"}
	for _, example := range corpus.Examples() {
		inputs = append(inputs, example.Input)
	}
	for _, c := range detailCases {
		inputs = append(inputs, c.message)
	}
	return inputs
}

func TestRestoreUndoesJSON(t *testing.T) {
	for _, input := range everyInput() {
		for _, want := range parser.Parse(input) {
			var got parser.Finding
			if err := json.Unmarshal([]byte(asJSON(want)), &got); err != nil {
				t.Fatal(err)
			}
			got.Restore()
			checkDetail(t, input, got.Detail, want.Detail)
			if !reflect.DeepEqual(got.Assumed, want.Assumed) {
				t.Errorf("%s\nassumed %#v, want %#v", input, got.Assumed, want.Assumed)
			}
		}
	}
}

func TestRestoreLeavesAParsedDenialAlone(t *testing.T) {
	for _, input := range everyInput() {
		for _, parsed := range parser.Parse(input) {
			var restored parser.Denial
			allocations := testing.AllocsPerRun(5, func() {
				restored = parsed.Denial
				restored.Restore()
			})
			if allocations > 0 || !reflect.DeepEqual(restored, parsed.Denial) {
				t.Errorf("%s\n%v allocations, and became %+v", input, allocations, restored)
			}
		}
	}
}

func TestRestoreKeepsAProgramsOwnSentence(t *testing.T) {
	namespace := parser.Assumption{Topic: parser.TopicNamespace, Value: "shop"}
	shared := []parser.Assumption{namespace, {Topic: parser.TopicUserName}}
	d := parser.Denial{Namespace: "shop", Assumed: shared[:1], Assumptions: []string{namespace.String(), "the log is from staging"}}
	d.Restore()
	want := []parser.Assumption{namespace, {Topic: parser.TopicOther, Value: "the log is from staging"}}
	if !reflect.DeepEqual(d.Assumed, want) {
		t.Errorf("assumed %#v, want %#v", d.Assumed, want)
	}
	if shared[1].Topic != parser.TopicUserName {
		t.Errorf("another denial's slice became %#v", shared)
	}
}
