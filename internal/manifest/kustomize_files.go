package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/rbactriage/rbactriage/internal/textfile"
)

const (
	// maxBuildSize bounds all that one build reads, counting a file each time that it is included.
	maxBuildSize = 4 * maxFileSize
	// sourceField is put into each object as it is read, and holds "LINE:PATH".
	// Kustomize's own origin annotation has no line. A top-level field also outlives patches that replace the metadata.
	sourceField = "rbactriageSource"
)

// buildFiles is the disk as one build sees it: with an overlay, within limits, and with each object stamped with its source.
type buildFiles struct {
	filesys.FileSystem
	overlay Overlay
	// workDir is what paths are shown relative to. They stay absolute if it is empty.
	workDir string
	// texts has every file read so far, so that the build sees what the survey checked.
	texts map[string][]byte
	// resources are the files that hold objects, and not patches or data.
	resources sets.Set[string]
	served    int
}

// newBuildFiles shows paths in the way that root is written: absolute or relative.
func newBuildFiles(root string, overlay Overlay) *buildFiles {
	files := &buildFiles{FileSystem: filesys.MakeFsOnDisk(), overlay: overlay, texts: map[string][]byte{}, resources: sets.New[string]()}
	if !filepath.IsAbs(root) {
		files.workDir = RealPath(".")
	}
	return files
}

func (f *buildFiles) shown(path string) string {
	if name, err := filepath.Rel(f.workDir, path); err == nil {
		return name
	}
	return path
}

// CleanedAbs also finds the files that only the overlay has.
func (f *buildFiles) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if _, isOverlaid := f.overlay[path]; isOverlaid {
		return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
	}
	return f.FileSystem.CleanedAbs(path)
}

// ReadFile is the only way in which Kustomize reads a local file.
func (f *buildFiles) ReadFile(path string) ([]byte, error) {
	text, err := f.load(path)
	if err != nil {
		return nil, err
	}
	f.served += len(text)
	if f.served > maxBuildSize {
		return nil, fmt.Errorf("it reads more than the limit of %d MiB", maxBuildSize>>20)
	}
	if f.resources.Has(path) {
		return stamped(text, path), nil
	}
	return text, nil
}

func (f *buildFiles) load(path string) ([]byte, error) {
	if text, known := f.texts[path]; known {
		return text, nil
	}
	text, err := f.rawText(path)
	if err == nil && aliasNodesIn(text) > maxAliasNodes {
		err = fmt.Errorf("its YAML aliases expand past the limit of %d nodes", maxAliasNodes)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %s", f.shown(path), strings.TrimPrefix(textfile.WithoutOperation(err).Error(), path+": "))
	}
	f.texts[path] = text
	return text, nil
}

func (f *buildFiles) rawText(path string) ([]byte, error) {
	if text, isOverlaid := f.overlay[path]; isOverlaid {
		return []byte(text), nil
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("larger than the limit of %d MiB for a manifest; split it", maxFileSize>>20)
	}
	return os.ReadFile(path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// yamlDocuments returns a text's YAML documents up to the first fault, and whether that is all of them.
func yamlDocuments(text []byte) (documents []*yaml.Node, whole bool) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); err != nil {
			return documents, errors.Is(err, io.EOF)
		}
		documents = append(documents, &document)
	}
}

// aliasNodesIn counts what aliases add to a text, and to the YAML that it holds in strings, as inline patches are.
func aliasNodesIn(text []byte) int {
	if !bytes.Contains(text, []byte("&")) || !bytes.Contains(text, []byte("*")) {
		return 0
	}
	documents, _ := yamlDocuments(text)
	sizes := anchorSizes{}
	total := 0
	for _, document := range documents {
		total += sizes.addedTo(document)
		eachNode(document, func(node *yaml.Node) {
			var inner string
			isShorter := node.Kind == yaml.ScalarNode && len(node.Value) < len(text)
			if isShorter && node.Decode(&inner) == nil {
				total += aliasNodesIn([]byte(inner))
			}
		})
	}
	return total
}

func eachNode(node *yaml.Node, visit func(*yaml.Node)) {
	visit(node)
	for _, child := range node.Content {
		eachNode(child, visit)
	}
}

// fieldOf returns the value of a mapping's key, or an empty node.
func fieldOf(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return &yaml.Node{}
}

// stamped gives each object its sourceField. Text that does not parse is left for Kustomize to report.
func stamped(text []byte, path string) []byte {
	documents, whole := yamlDocuments(text)
	if !whole {
		return text
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	for _, document := range documents {
		stamp(document.Content, path)
		if err := encoder.Encode(document); err != nil {
			return text
		}
	}
	return out.Bytes()
}

func stamp(objects []*yaml.Node, path string) {
	for _, object := range objects {
		switch {
		case strings.HasSuffix(fieldOf(object, "kind").Value, "List"):
			stamp(fieldOf(object, "items").Content, path)
		case object.Kind == yaml.MappingNode && len(object.Content) > 0:
			var key, value yaml.Node
			key.SetString(sourceField)
			value.SetString(strconv.Itoa(object.Line) + ":" + path)
			object.Content = append(object.Content, &key, &value)
		}
	}
}

// stampOf reads back an object's stamp. The path is empty if it has none.
func stampOf(object *yaml.Node) (path string, line int) {
	number, path, _ := strings.Cut(fieldOf(object, sourceField).Value, ":")
	line, _ = strconv.Atoi(number) // It is written by stamp.
	return path, line
}
