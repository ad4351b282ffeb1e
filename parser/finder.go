package parser

import (
	"bytes"
	"encoding/binary"
	"strings"
	"sync"

	"github.com/rbactriage/rbactriage/parser/internal/ascii"
)

// The finder searches for all the families' clues at once, without looking at
// most bytes twice. Each clue is indexed by its first and its last nine bytes,
// so one of the two survives a line break anywhere in an 18-byte clue. Any nine
// bytes hold a six-byte gram that starts on a multiple of four, so the search
// hashes one gram in every four positions and compares only on a table hit.
// That costs one multiply and one load for four bytes, whatever the number of clues.
const (
	gramLen  = 6
	stride   = 4
	keyLen   = gramLen + stride - 1
	slotBits = 18
	runLen   = 4 * stride
)

type finder struct {
	// filter gives a gram's bucket, or 0 if no clue has that gram.
	filter  [1 << slotBits]uint8
	buckets [1 << 8][]probe
}

// probe places one gram within one end of a clue.
type probe struct {
	gram     uint64
	clue     string
	offset   int
	tail     bool
	families familySet
}

var clueFinder = sync.OnceValue(func() *finder {
	f := &finder{}
	for i, family := range families {
		for _, clue := range family.clues {
			clue = rarestPart(clue)
			f.add(clue, 1<<i)
			if strings.Contains(clue, " ") {
				f.add(strings.ReplaceAll(clue, " ", "\u00a0"), 1<<i)
			}
		}
	}
	for _, clue := range recordClues {
		f.add(clue, 0)
	}
	return f
})

func (f *finder) add(clue string, set familySet) {
	starts := []int{0}
	if len(clue) > keyLen {
		starts = append(starts, len(clue)-keyLen)
	}
	for _, start := range starts {
		for offset := start; offset < start+stride; offset++ {
			gram := paddedGram([]byte(clue[offset:]))
			bucket := uint8(slot(gram)%255) + 1
			f.filter[slot(gram)] = bucket
			f.buckets[bucket] = append(f.buckets[bucket], probe{gram: gram & gramMask, clue: clue, offset: offset, tail: start > 0, families: set})
		}
	}
}

// gramAt holds the gram in its low bytes, and two more bytes that slot ignores.
func gramAt(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }

const (
	gramMask = 1<<(8*gramLen) - 1
	// multiplier ends in 16 zero bits, which shift the two spare bytes out of the product.
	multiplier = 0x79B97F4A7C15 << (64 - 8*gramLen)
)

func paddedGram(b []byte) uint64 {
	var padded [8]byte
	copy(padded[:], b)
	return gramAt(padded[:])
}

func slot(gram uint64) uint64 { return gram * multiplier >> (64 - slotBits) }

// next returns a position inside the first clue at or after from, with that clue's families, or -1.
func (f *finder) next(b []byte, from int) (int, familySet) {
	for i := from; i+gramLen <= len(b); {
		i = f.skip(b, i)
		for end := min(i+runLen, len(b)-gramLen+1); i < end; i += stride {
			var gram uint64
			if i+8 <= len(b) {
				gram = gramAt(b[i:])
			} else {
				gram = paddedGram(b[i:])
			}
			if bucket := f.filter[slot(gram)]; bucket != 0 {
				if set, found := f.confirm(b, i, gram, bucket); found {
					return i, set
				}
			}
		}
	}
	return -1, 0
}

func (f *finder) confirm(b []byte, i int, gram uint64, bucket uint8) (set familySet, found bool) {
	probes := f.buckets[bucket]
	for j := range probes {
		if p := &probes[j]; p.gram == gram&gramMask && p.matches(b, i) {
			found, set = true, set|p.families
		}
	}
	return set, found
}

// skip is the hot loop. It passes over runs of grams that the filter rules out, with one branch for each run.
func (f *finder) skip(b []byte, i int) int {
	filter := &f.filter
	for ; i+runLen+stride <= len(b); i += runLen {
		run := (*[runLen + stride]byte)(b[i:])
		if filter[slot(gramAt(run[0:]))]|filter[slot(gramAt(run[4:]))]|filter[slot(gramAt(run[8:]))]|filter[slot(gramAt(run[12:]))] != 0 {
			break
		}
	}
	return i
}

// familiesIn returns the families that have a clue in b.
func (f *finder) familiesIn(b []byte) familySet {
	var all familySet
	for at, set := f.next(b, 0); at >= 0; at, set = f.next(b, at+stride) {
		all |= set
	}
	return all
}

// matches accepts the whole clue, or its one end up to something that may be a line break.
func (p *probe) matches(b []byte, gram int) bool {
	i, j, step := gram-p.offset, 0, 1
	if p.tail {
		i, j, step = i+len(p.clue)-1, len(p.clue)-1, -1
	}
	from, key := i, p.clue[:keyLen]
	if p.tail {
		from, key = i-keyLen+1, p.clue[len(p.clue)-keyLen:]
	}
	if from < 0 || from+keyLen > len(b) || string(b[from:from+keyLen]) != key {
		return false
	}
	for i, j = i+step*keyLen, j+step*keyLen; j >= 0 && j < len(p.clue); i, j = i+step, j+step {
		if i < 0 || i >= len(b) {
			return true
		}
		if b[i] != p.clue[j] {
			return breakAt(b, i, step)
		}
	}
	return true
}

// breakAt reports whether, going on from i in the direction of step, only a gutter lies before a line's end.
func breakAt(b []byte, i, step int) bool {
	if b[i] >= 0x80 {
		return true // A no-break space or a border.
	}
	for i >= 0 && i < len(b) && (b[i] >= 0x80 || ascii.OneOf(b[i], " \t|>/#")) {
		i += step
	}
	switch {
	case i < 0 || i >= len(b) || b[i] < ' ':
		return true
	case step > 0:
		// An escaped newline or colour code, YAML's fold, or the end of a partial line in Docker's log.
		rest := bytes.TrimLeft(b[i:min(len(b), i+32)], `\`)
		return b[i] == '\\' && (len(rest) == 0 || ascii.OneOf(rest[0], "nrux\n")) || ascii.HasPrefix(rest, `","stream"`)
	}
	before := b[max(0, i-12) : i+1]
	return ascii.HasSuffix(before, `\n`) || ascii.HasSuffix(before, `{"log":"`) || ascii.HasSuffix(before, " F") || ascii.HasSuffix(before, " P") ||
		ascii.OneOf(b[i], "mK") && bytes.IndexByte(before, ascii.Escape) >= 0
}

// commonText holds words that fill ordinary Kubernetes logs.
const commonText = ` namespace="namespaces/ the resource resourceVersion subresource the request requestReceived controller cluster ` +
	`serviceaccount service account admission webhook reference create container Container created cannot be failed to Failed to ` +
	`permissions context authenticated authorization error server client security validate Reference object watch delete update `

// rarestPart shortens a long clue to the 18 bytes that ordinary logs are least likely to hit the filter with.
func rarestPart(clue string) string {
	best, fewest := clue, len(clue)
	for start := 0; start+2*keyLen <= len(clue); start++ {
		hits := 0
		for i := range 2 * stride {
			if at := start + i%stride + i/stride*keyLen; strings.Contains(commonText, clue[at:at+gramLen]) {
				hits++
			}
		}
		if hits < fewest {
			best, fewest = clue[start:start+2*keyLen], hits
		}
		if hits == 0 {
			break
		}
	}
	return best
}
