package report

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestLayoutIndentsAsEncodingJSONDoes(t *testing.T) {
	value := map[string]any{
		"empty": []any{[]int{}, map[string]int{}, ""}, "plain": []any{-1.5, true, nil},
		`a "key": {`: []string{`\`, `\"],`, "é\n", "right\u202eleft\u007f"},
	}
	indented, _ := json.MarshalIndent(value, "", "  ")
	var got strings.Builder
	if err := json.NewEncoder(&layout{out: &got, indent: "  "}).Encode(value); err != nil {
		t.Fatal(err)
	}
	if want := escapeUnprintable(string(indented)); got.String() != want {
		t.Errorf("got\n%s\nwant\n%s", got.String(), want)
	}
}
