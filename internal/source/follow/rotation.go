package follow

import (
	"iter"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// isRotationOf recognises app.log.1, app.log-20260101 and their compressed forms.
func isRotationOf(name, current string) bool {
	suffix, ok := strings.CutPrefix(name, current)
	if !ok || suffix == "" {
		return false
	}
	if suffix == ".gz" {
		return true
	}
	separator, rest := suffix[0], suffix[1:]
	digits := len(rest) - len(strings.TrimLeft(rest, "0123456789"))
	if digits == 0 {
		return false
	}
	switch separator {
	case '.':
		return true
	case '-', '_':
		// worker-1 is not a generation of worker, though messages-20260101 is one of messages.
		return digits >= len("20260101") || filepath.Ext(current) != ""
	}
	return false
}

// currentOf returns the one of names that name is a rotation of, or "".
func currentOf(name string, names sets.Set[string]) string {
	for current := range possibleCurrents(name) {
		if names.Has(current) {
			return current
		}
	}
	return ""
}

// possibleCurrents yields the names that name would be a rotation of, shortest first.
func possibleCurrents(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		baseStart := len(name) - len(filepath.Base(name))
		for end := baseStart + 1; end < len(name); end++ {
			current := name[:end]
			if isRotationOf(name, current) && !yield(current) {
				return
			}
		}
	}
}
