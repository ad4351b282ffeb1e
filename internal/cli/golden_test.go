package cli_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/tools/txtar"

	"github.com/rbactriage/rbactriage/corpus"
	"github.com/rbactriage/rbactriage/internal/cli"
	"github.com/rbactriage/rbactriage/internal/report"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// goldenInput is one run's input, as arguments.
type goldenInput struct {
	name string
	args []string
}

func goldenInputs(t *testing.T) []goldenInput {
	t.Helper()
	var inputs []goldenInput
	for _, example := range corpus.Examples() {
		inputs = append(inputs, goldenInput{example.Name, []string{"-e", example.Input}})
	}
	err := fs.WalkDir(os.DirFS("testdata"), "captures", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			inputs = append(inputs, goldenInput{path, []string{"testdata/" + path}})
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return inputs
}

// transcript gives a run's stdout, then its stderr and exit code if there is anything to say of them.
func transcript(args ...string) []byte {
	var out, errs strings.Builder
	code := cli.Run(append([]string{"rbactriage"}, args...), cli.Streams{Out: &out, Err: &errs})
	if errs.Len() > 0 || code != 0 {
		fmt.Fprintf(&out, "=> exit %d, and on stderr:\n%s", code, errs.String())
	}
	return []byte(out.String())
}

// TestGoldenOutputs pins every format's bytes for the corpus and the captures. `make golden` accepts a change.
func TestGoldenOutputs(t *testing.T) {
	inputs := goldenInputs(t)
	for _, format := range report.Formats {
		t.Run(format.Name, func(t *testing.T) {
			flags := []string{"-o", format.Name}
			if format.IsPatch() {
				flags = append(flags, "--rbac", "testdata/rbac.yaml")
			}
			var archive txtar.Archive
			for _, input := range inputs {
				archive.Files = append(archive.Files, txtar.File{Name: input.name, Data: transcript(append(input.args, flags...)...)})
			}
			compareWithGolden(t, filepath.Join("testdata", "golden", format.Name+".txtar"), txtar.Format(&archive))
		})
	}
}

func compareWithGolden(t *testing.T, path string, got []byte) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, got, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("%v; `make golden` writes it", err)
	}
	if changes := diff.Diff(path, want, "the output", got); len(changes) > 0 {
		t.Errorf("the output changed; if that is meant, run `make golden`:\n%s", changes)
	}
}
