package parser

import (
	"encoding/binary"
	"strings"
	"sync"
)

// The finder searches for all the families' clues at once, without looking at
// most bytes twice. Each clue is indexed by its first and its last nine bytes,
// so one of the two survives a line break anywhere in an 18-byte clue. Any nine
// bytes hold a six-byte gram that starts on a multiple of four, so the search
// hashes one gram in every four positions and compares only on a table hit.
// That costs one multiply and one load for four bytes, whatever the number of clues.
const (
	gramLen = 6
	stride  = 4
	keyLen  = gramLen + stride - 1
)

type finder struct {
	filter [1 << 16]bool
	probes map[uint64][]probe
}

// probe places one gram within one end of a clue.
type probe struct {
	clue     string
	offset   int
	tail     bool
	families familySet
}

var clueFinder = sync.OnceValue(func() *finder {
	f := &finder{probes: map[uint64][]probe{}}
	for i, family := range families {
		for _, clue := range family.clues {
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
			f.filter[slot(gram)] = true
			f.probes[gram] = append(f.probes[gram], probe{clue: clue, offset: offset, tail: start > 0, families: set})
		}
	}
}

func gramAt(b []byte) uint64 { return binary.LittleEndian.Uint64(b) << (64 - 8*gramLen) }

func paddedGram(b []byte) uint64 {
	var padded [8]byte
	copy(padded[:], b)
	return gramAt(padded[:])
}

func slot(gram uint64) uint16 { return uint16(gram * 0x9E3779B97F4A7C15 >> 48) }

// next returns a position inside the first clue at or after from, with that clue's families, or -1.
func (f *finder) next(b []byte, from int) (int, familySet) {
	for i := from; i+gramLen <= len(b); i += stride {
		i = f.skip(b, i)
		gram := paddedGram(b[i:min(i+8, len(b))])
		if !f.filter[slot(gram)] {
			continue
		}
		found, set := false, familySet(0)
		for _, p := range f.probes[gram] {
			if p.matches(b, i) {
				found, set = true, set|p.families
			}
		}
		if found {
			return i, set
		}
	}
	return -1, 0
}

// skip is the hot loop. It passes over grams that the filter rules out.
func (f *finder) skip(b []byte, i int) int {
	for ; i+20 <= len(b); i += 4 * stride {
		block := b[i : i+20 : i+20]
		switch {
		case f.filter[slot(gramAt(block[0:]))]:
			return i
		case f.filter[slot(gramAt(block[4:]))]:
			return i + 4
		case f.filter[slot(gramAt(block[8:]))]:
			return i + 8
		case f.filter[slot(gramAt(block[12:]))]:
			return i + 12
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
	for matched := 0; matched < len(p.clue); matched++ {
		if i < 0 || i >= len(b) {
			return matched >= keyLen
		}
		if b[i] != p.clue[j] {
			return matched >= keyLen && mayBreak(b[i])
		}
		i, j = i+step, j+step
	}
	return true
}

func mayBreak(c byte) bool {
	// "n" ends an escaped newline, and a quote ends a partial line in Docker's log.
	return c <= ' ' || c >= 0x80 || c == '\\' || c == '"' || c == 'n'
}
