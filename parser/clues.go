package parser

import (
	"strings"
	"sync"

	"github.com/rbactriage/rbactriage/parser/internal/clue"
)

// recordClues find records whose denial is not in any family's words.
var recordClues = []string{
	// An audit entry without a message, at each level of escaping and in YAML.
	"Forbidden", `:"forbid"`, `: "forbid"`, `\"forbid\"`, `""forbid""`, "n: forbid",
	// "forbidden" in journald's array of bytes.
	"102,111,114,98,105,100,100,101,110", "102, 111, 114, 98, 105, 100, 100, 101, 110",
}

// commonText holds words that fill ordinary Kubernetes logs. The search avoids them where a clue is long enough to choose from.
const commonText = ` namespace="namespaces/ the resource resourceVersion subresource the request requestReceived controller cluster ` +
	`serviceaccount service account admission webhook reference create container Container created cannot be failed to Failed to ` +
	`permissions context authenticated authorization error server client security validate Reference object watch delete update `

// familyIndex is a table of families, with a finder whose groups are their places in the table.
type familyIndex struct {
	families []family
	finder   *clue.Finder
}

// knownFamilies is built on first use, so that a program that parses nothing does not pay for it.
var knownFamilies = sync.OnceValue(func() familyIndex { return indexFamilies(families) })

func indexFamilies(table []family) familyIndex {
	finder := &clue.Finder{}
	for place, family := range table {
		for _, phrase := range family.clues {
			part := clue.RarestPart(phrase, commonText)
			finder.Add(part, place)
			if strings.Contains(part, " ") {
				// Text that was copied from a web page may have no-break spaces throughout.
				finder.Add(strings.ReplaceAll(part, " ", "\u00a0"), place)
			}
		}
	}
	for _, phrase := range recordClues {
		finder.Add(phrase, clue.NoGroup)
	}
	return familyIndex{families: table, finder: finder}
}
