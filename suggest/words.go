package suggest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rbactriage/rbactriage/internal/safe"
)

// listed joins the first few items and counts the rest.
func listed(items []string, separator string) string {
	const most = 6
	if len(items) <= most {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], separator), len(items)-most)
}

// flowList shows values as a manifest would.
func flowList(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = strconv.Quote(value)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// kubectl writes a command, quoted for a shell.
func kubectl(namespace string, words ...string) string {
	command := []string{"kubectl"}
	if validNamespace(namespace) {
		command = append(command, "-n", namespace)
	}
	return safe.Command(append(command, words...)...)
}

// argument makes a name from the log fit to stand alone in a command, where a leading dash would be a flag.
func argument(name string) string { return strings.TrimLeft(name, "-") }

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func among(value string, set ...string) bool { return slices.Contains(set, value) }

func containsFold(text, phrase string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(phrase))
}
