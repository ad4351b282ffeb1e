// Package manifest turns manifests, in files or in pasted text, into evidence that remembers its file and line.
package manifest

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/internal/textfile"
	"github.com/rbactriage/rbactriage/suggest"
)

const maxFileSize = 64 << 20

// Read adds the manifests in a file or folder to the evidence. "-" is stdin.
// A file that does not parse goes to skip, and one that cannot be read to fail.
func Read(into *suggest.Evidence, path string, stdin io.Reader, skip, fail func(error)) {
	read := func(name string, r io.Reader) {
		text, err := readText(r)
		if err != nil {
			fail(fmt.Errorf("%s: %w", name, err))
			return
		}
		found, err := parse(text, suggest.Source{Origin: suggest.OriginManifests, File: name})
		if err != nil {
			skip(fmt.Errorf("skipped %s: %w", name, withTemplateHint(err, text)))
			return
		}
		Merge(into, &found)
	}
	if path == "-" {
		read("stdin", stdin)
		return
	}
	textfile.Walk(path, fail, func(name string, isDir bool) {
		// A file that the user named is read whatever it is called.
		wanted := name == path || hasManifestExtension(name)
		if isDir || !wanted {
			return
		}
		file, err := os.Open(name)
		if err != nil {
			fail(err)
			return
		}
		defer file.Close()
		read(name, file)
	})
}

// Merge adds the objects of more to the evidence.
func Merge(into, more *suggest.Evidence) {
	into.Roles = append(into.Roles, more.Roles...)
	into.Bindings = append(into.Bindings, more.Bindings...)
	into.Accounts = append(into.Accounts, more.Accounts...)
	into.Workloads = append(into.Workloads, more.Workloads...)
	into.Kinds = append(into.Kinds, more.Kinds...)
	into.Namespaces = append(into.Namespaces, more.Namespaces...)
}

func hasManifestExtension(name string) bool {
	unpacked := strings.TrimSuffix(strings.ToLower(name), ".gz")
	return slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(unpacked))
}

func readText(r io.Reader) ([]byte, error) {
	decoded, err := textfile.Decode(r)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(decoded, maxFileSize+1))
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("larger than the limit of %d MiB for a manifest; split it", maxFileSize>>20)
	}
	return text, err
}

func withTemplateHint(err error, text []byte) error {
	if !bytes.Contains(text, []byte("{{")) {
		return err
	}
	return fmt.Errorf("%w; if it is a template, pass the output of helm template", err)
}
