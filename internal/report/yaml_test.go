package report_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"unicode"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/rbactriage/rbactriage/corpus"
	"github.com/rbactriage/rbactriage/internal/report"
	"github.com/rbactriage/rbactriage/parser"
	"github.com/rbactriage/rbactriage/suggest"
)

// decode reads YAML the way kubectl does.
func decode(t *testing.T, text string) (objects []suggest.Object) {
	t.Helper()
	for documents := utilyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(text))); ; {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return objects
		}
		var object *suggest.Object
		asJSON, convertErr := yaml.YAMLToJSONStrict(document)
		if err := errors.Join(err, convertErr, json.Unmarshal(asJSON, &object)); err != nil {
			t.Fatalf("%v in\n%s", err, text)
		}
		if object != nil {
			objects = append(objects, *object)
		}
	}
}

func FuzzTextToYAML(f *testing.F) {
	for i, example := range corpus.Examples() {
		f.Add(example.Input, i%2 == 0)
	}
	for _, value := range []string{"yes", "1e3", "0123", "null", "a: b #c", `x\nkind: Evil`, "\u2028---", "\u202e", "\x1b]52;c;x\a", "\u0085", "*"} {
		f.Add(fmt.Sprintf(`%[1]s "%[1]s" is forbidden: User "%[1]s" cannot get resource "%[1]s" in API group "%[1]s" in the namespace "on": %[1]s`, value), true)
		f.Add(`admission webhook "`+value+`" denied the request: `+value, false)
	}
	f.Fuzz(func(t *testing.T, text string, allowCritical bool) {
		plan := suggest.Suggest(parser.Parse(text), suggest.Options{AllowCritical: allowCritical})
		if got, want := decode(t, report.YAML(plan)), plan.Objects(); !reflect.DeepEqual(got, want) {
			t.Fatalf("the YAML decodes to\n%+v\nwant\n%+v", got, want)
		}
		for _, fix := range plan.Fixes {
			if fix.Risk == suggest.RiskCritical && len(fix.Objects) > 0 && !allowCritical {
				t.Fatalf("a critical grant was not withheld: %+v", fix)
			}
		}
		for _, format := range report.Formats {
			if format.IsPatch() {
				continue
			}
			if out := format.Render(plan); strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
				t.Fatalf("-o %s has a control character: %q", format.Name, out)
			}
		}
	})
}
