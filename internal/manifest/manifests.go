// Package manifest turns manifests, in files or in pasted text, into evidence that remembers its file and line.
package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/rbactriage/rbactriage/internal/textfile"
	"github.com/rbactriage/rbactriage/suggest"
)

const (
	maxManifestSize = 64 << 20
	// maxAliasNodes bounds what YAML aliases may add, since a few lines can expand to billions of nodes.
	maxAliasNodes = 1_000_000
)

// Read adds the manifests in a file or folder to the evidence. "-" is stdin.
// A file that does not parse goes to skip, and one that cannot be read to fail.
func Read(into *suggest.Evidence, path string, stdin io.Reader, skip, fail func(error)) {
	read := func(name string, r io.Reader) {
		text, err := readText(r)
		if err != nil {
			fail(fmt.Errorf("%s: %w", name, err))
			return
		}
		var found suggest.Evidence
		if err := parseManifests(&found, text, suggest.Source{Origin: suggest.OriginManifests, File: name}); err != nil {
			if bytes.Contains(text, []byte("{{")) {
				err = fmt.Errorf("%w; if it is a template, pass the output of helm template", err)
			}
			skip(fmt.Errorf("skipped %s: %w", name, err))
			return
		}
		Merge(into, &found)
	}
	if path == "-" {
		read("stdin", stdin)
		return
	}
	textfile.Walk(path, fail, func(name string, isDir bool) {
		extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
		if isDir || name != path && !slices.Contains([]string{".yaml", ".yml", ".json"}, extension) {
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
}

func readText(r io.Reader) ([]byte, error) {
	r, err := textfile.Decode(r)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(r, maxManifestSize+1))
	if len(text) > maxManifestSize {
		return nil, fmt.Errorf("larger than the limit of %d MiB for a manifest; split it", maxManifestSize>>20)
	}
	return text, err
}

// parseManifests reads YAML documents, or JSON values one after another. at.Line is the number of lines before text.
func parseManifests(into *suggest.Evidence, text []byte, at suggest.Source) error {
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" ")), []byte("\ufeff"), nil)
	// Bytes that are not UTF-8 come from a comment or annotation saved in a legacy encoding.
	text = bytes.ToValidUTF8(bytes.TrimRight(text, "\x00\x1a"), []byte(" "))
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("```")) { // It was copied from Markdown.
		text = regexp.MustCompile("(?m)^```\\w*").ReplaceAll(text, nil)
	}
	values := splitJSON(text)
	if values == nil {
		return parseYAML(into, text, at)
	}
	for _, value := range values {
		if err := parseYAML(into, []byte(jsonAsYAML.Replace(string(value))), at); err != nil {
			return err
		}
		at.Line += bytes.Count(value, []byte("\n"))
	}
	return nil
}

// jsonAsYAML takes out what the YAML parser refuses in JSON: tabs, and the surrogate halves of an emoji in an annotation.
var jsonAsYAML = strings.NewReplacer("\t", " ", `\\`, `\\`, `\ud`, `\ue`, `\uD`, `\uE`)

// splitJSON returns nil unless all of text is JSON.
func splitJSON(text []byte) (values [][]byte) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	for start := int64(0); ; start = decoder.InputOffset() {
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return values
		} else if err != nil {
			return nil
		}
		values = append(values, text[start:decoder.InputOffset()])
	}
}

func parseYAML(into *suggest.Evidence, text []byte, at suggest.Source) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	aliases := aliasCounter{}
	for expanded := 0; ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return plainYAMLError(err)
		}
		if expanded += aliases.added(&document, false); expanded > maxAliasNodes {
			return fmt.Errorf("line %d: its YAML aliases expand past the limit of %d nodes", document.Line, maxAliasNodes)
		}
		for _, root := range document.Content {
			if err := addNode(into, root, "", at); err != nil {
				return plainYAMLError(err)
			}
		}
	}
}

func plainYAMLError(err error) error {
	if typeErr, ok := errors.AsType[*yaml.TypeError](err); ok && len(typeErr.Errors) > 0 {
		return errors.New(typeErr.Errors[0])
	}
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if !strings.HasPrefix(message, "line ") {
		message = "line 1: " + message // The library leaves out the number of the first line.
	}
	return errors.New(message)
}

// aliasCounter remembers the expanded size of each anchor.
type aliasCounter map[*yaml.Node]int

// added counts the nodes under node that come from aliases.
func (sizes aliasCounter) added(node *yaml.Node, inAlias bool) int {
	if node.Kind == yaml.AliasNode {
		if _, known := sizes[node.Alias]; !known {
			sizes[node.Alias] = maxAliasNodes + 1 // Stands if the anchor contains itself.
			sizes[node.Alias] = sizes.added(node.Alias, true)
		}
		return sizes[node.Alias]
	}
	total := 0
	if inAlias {
		total = 1
	}
	for _, child := range node.Content {
		total = min(total+sizes.added(child, inAlias), maxAliasNodes+1)
	}
	return total
}
