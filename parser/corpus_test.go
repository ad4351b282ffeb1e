package parser_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/rbactriage/rbactriage/corpus"
	"github.com/rbactriage/rbactriage/parser"
)

// valueAt prints the value at a dotted path of a finding's JSON, or "" if there is none.
func valueAt(t *testing.T, f parser.Finding, path string) string {
	t.Helper()
	encoded, err := json.Marshal(f)
	var value any
	if err != nil || json.Unmarshal(encoded, &value) != nil {
		t.Fatalf("the finding is not JSON: %v", err)
	}
	for key := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		if i, err := strconv.Atoi(key); err == nil && i < len(list) {
			value = list[i]
		} else if value = object[key]; value == nil {
			return ""
		}
	}
	return fmt.Sprint(value)
}

func TestCorpus(t *testing.T) {
	for _, example := range corpus.Examples() {
		t.Run(example.Name, func(t *testing.T) {
			findings := parser.Parse(example.Input)
			if len(findings) != len(example.Labels) {
				t.Fatalf("got %d findings, want %d: %+v", len(findings), len(example.Labels), findings)
			}
			for i, label := range example.Labels {
				for field := range strings.SplitSeq("kind="+label, " | ") {
					path, want, _ := strings.Cut(field, "=")
					if got := valueAt(t, findings[i], path); got != want {
						t.Errorf("finding %d: %s is %q, want %q", i, path, got, want)
					}
				}
			}
		})
	}
}

func scan(text string, chunk int) ([]parser.Finding, error) {
	var found parser.Collector
	scanner := parser.NewScanner(func(d parser.Denial) { found.Add(d) })
	for ; text != ""; text = text[min(chunk, len(text)):] {
		if _, err := scanner.Write([]byte(text[:min(chunk, len(text))])); err != nil {
			return nil, err
		}
	}
	err := scanner.Close()
	return found.Findings(), err
}

func TestResultDoesNotDependOnWrites(t *testing.T) {
	var all strings.Builder
	for _, example := range corpus.Examples() {
		all.WriteString(example.Input + strings.Repeat("I0312 10:00:00.000001 1 main.go:1] all is well\n", 40))
	}
	want := parser.Parse(all.String())
	for _, chunk := range []int{1, 7, 100, 4096} {
		if got, err := scan(all.String(), chunk); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("writes of %d bytes give %d findings and error %v; one write gives %d", chunk, len(got), err, len(want))
		}
	}
}

func TestLineEndsAndFinalNewlineDoNotMatter(t *testing.T) {
	for _, example := range corpus.Examples() {
		want := parser.Parse(example.Input)
		for name, input := range map[string]string{
			"CRLF": strings.ReplaceAll(example.Input, "\n", "\r\n"), "no final newline": strings.TrimSuffix(example.Input, "\n"),
		} {
			if got := parser.Parse(input); !reflect.DeepEqual(got, want) {
				t.Errorf("%s with %s: got %+v, want %+v", example.Name, name, got, want)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, example := range corpus.Examples() {
		f.Add(example.Input, uint8(13))
	}
	f.Add("[pod/a/c] "+escalationBy("a")+"\n[pod/b/c] "+denial+"\n[pod/a/c] "+ruleOn("pods")+"\n", uint8(13))
	f.Add(criLine("stderr", denial[:60], false)+"\n"+criLine("stdout", denial, true)+"\n"+criLine("stderr", denial[60:], true), uint8(13))
	f.Fuzz(func(t *testing.T, text string, chunk uint8) {
		whole := parser.Parse(text)
		for _, finding := range whole {
			if finding.Count < 1 || finding.Line < 1 || finding.Line > 1+strings.Count(text, "\n") {
				t.Fatalf("impossible count or line in %+v", finding)
			}
		}
		if pieces, _ := scan(text, int(chunk)+1); !reflect.DeepEqual(pieces, whole) {
			t.Fatalf("in pieces: %+v\nwhole: %+v", pieces, whole)
		}
	})
}
