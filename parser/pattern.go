package parser

import (
	"regexp"
	"strings"
	"sync"
)

// pattern compiles on first use, so that a run pays only for the expressions that its input needs.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// submatch runs an expression only if s has a phrase that any match must hold, which is far cheaper to rule out.
func submatch(expression func() *regexp.Regexp, s, required string) []string {
	if !strings.Contains(s, required) {
		return nil
	}
	return expression().FindStringSubmatch(s)
}

func containsAny(s string, phrases ...string) bool {
	for _, phrase := range phrases {
		if strings.Contains(s, phrase) {
			return true
		}
	}
	return false
}
