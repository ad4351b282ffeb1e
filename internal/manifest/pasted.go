package manifest

import (
	"slices"
	"strings"

	"github.com/rbactriage/rbactriage/suggest"
)

var manifestKeys = []string{"apiVersion", "kind", "metadata", "rules", "aggregationRule", "roleRef", "subjects", "spec", "status", "items", "secrets", "automountServiceAccountToken"}

// Pasted finds the manifests that stand among prose and logs, as in a bug report. Blocks that do not parse are passed over.
func Pasted(name string, text []byte) suggest.Evidence {
	var all suggest.Evidence
	lines := strings.Split(strings.NewReplacer("\r", "", "\u00a0", " ").Replace(string(text)), "\n")
	for i := 0; i < len(lines); i++ {
		content := strings.TrimLeft(lines[i], " >")
		if key := keyOf(content); key != "apiVersion" && key != "kind" {
			continue
		}
		block := blockAt(lines[i:], lines[i][:len(lines[i])-len(content)])
		var found suggest.Evidence
		if parseManifests(&found, []byte(strings.Join(block, "\n")), suggest.Source{Origin: suggest.OriginPasted, File: name, Line: i}) == nil {
			Merge(&all, &found)
		}
		i += len(block) - 1
	}
	return all
}

func keyOf(line string) string {
	if key, _, found := strings.Cut(line, ":"); found {
		return key
	}
	return ""
}

// blockAt returns the lines of the object that starts on the first, without the margin that they share.
func blockAt(lines []string, margin string) (block []string) {
	var keys []string
	afterBlank := false
	for _, line := range lines {
		content, inMargin := strings.CutPrefix(line, margin)
		switch key := keyOf(content); {
		case strings.Trim(line, " >") == "":
			block, afterBlank = append(block, ""), true
			continue
		case !inMargin:
			return block
		case slices.Contains(manifestKeys, key) && !slices.Contains(keys, key):
			keys = append(keys, key)
		case content[0] == '#':
		case content[0] != ' ' && !strings.HasPrefix(content, "- "), afterBlank && !strings.Contains(content, ":"):
			return block
		}
		block, afterBlank = append(block, content), false
	}
	return block
}
