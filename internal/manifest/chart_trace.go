package manifest

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/rbactriage/rbactriage/suggest"
)

// Helm's output does not say which line gave it. So a YAML comment with the file and line is put above each
// object's first key before it is rendered. It comes out with the object, even from a helper or a loop.

const traceMark = "#rbactriage:"

// traced gives a template as it is rendered: with those comments, and with its loops counted.
func traced(template []byte, file string) []byte {
	var out bytes.Buffer
	number := 0
	for line := range bytes.Lines(template) {
		number++
		if bytes.HasPrefix(line, []byte("apiVersion:")) || bytes.HasPrefix(line, []byte("kind:")) {
			fmt.Fprintf(&out, "%s%x:%d\n", traceMark, file, number)
		}
		out.Write(line)
	}
	return withCountedSteps(out.Bytes())
}

// traceBack moves the objects of one output to their templates. One whose comment was lost gets its template's first line.
func traceBack(found *suggest.Evidence, output string) {
	lines := strings.Split(output, "\n")
	for _, source := range sourcesIn(found) {
		above := ""
		if source.Line >= 2 && source.Line <= len(lines) {
			above = lines[source.Line-2]
		}
		source.Line = 1
		_, mark, isTraced := strings.Cut(above, traceMark)
		if !isTraced {
			continue
		}
		encoded, number, _ := strings.Cut(mark, ":")
		file, fileErr := hex.DecodeString(encoded)
		line, lineErr := strconv.Atoi(number)
		if fileErr == nil && lineErr == nil {
			source.File, source.Line = string(file), line
		}
	}
}
