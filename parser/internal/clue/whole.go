package clue

import (
	"fmt"
	"slices"
)

// Ungrouped returns a copy whose phrases are in no group, for more to be added to.
func (f *Finder) Ungrouped() *Finder {
	copied := *f
	for bucket, probes := range f.buckets {
		probes = slices.Clone(probes)
		for i := range probes {
			probes[i].group = NoGroup
		}
		copied.buckets[bucket] = probes
	}
	return &copied
}

// AddWhole indexes a phrase that counts only if all of it is there. That takes one key and not
// two, and so half the filter's slots: the key that shares the fewest grams with commonText.
func (f *Finder) AddWhole(phrase string, group int, commonText string) {
	if len(phrase) < MinLength {
		panic(fmt.Sprintf("clue: %q is shorter than %d bytes", phrase, MinLength))
	}
	rarest, fewest := 0, stride+1
	for start := 0; start+keyLen <= len(phrase) && fewest > 0; start++ {
		shared := sharedGrams(phrase[start:start+keyLen], commonText)
		if shared < fewest {
			rarest, fewest = start, shared
		}
	}
	f.addKey(probe{phrase: phrase, group: group, keyStart: rarest, whole: true})
}

// HitsAt reports whether a position that another Finder's Next gave is a hit for this one too.
func (f *Finder) HitsAt(b []byte, at int) bool {
	gram := gramAt(b, at)
	probes := f.buckets[f.filter[slot(gram)]]
	for i := range probes {
		if probes[i].gram == gram&gramMask && probes[i].matches(b, at) {
			return true
		}
	}
	return false
}
