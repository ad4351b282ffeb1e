package parser

import (
	"bytes"
	"sort"
	"sync"
)

// scout searches the second half of a large block on another core, while the Scanner reads the first.
type scout struct {
	working sync.WaitGroup
	// hits are the first clue of each line in [from, to).
	from, to int
	hits     []int
}

func (s *scout) start(b []byte, from int) {
	const worthwhile, maxHits = 128 << 10, 256
	if s.from, s.to = len(b), len(b); len(b)-from < worthwhile {
		return
	}
	// The Scanner also reads the denials, so it takes the smaller share.
	share := from + (len(b)-from)*45/100
	s.from, s.hits = share+bytes.IndexByte(b[share:], '\n')+1, s.hits[:0]
	s.working.Go(func() {
		for at := s.from; at < len(b); at += bytes.IndexByte(b[at:], '\n') + 1 {
			if len(s.hits) == maxHits { // In a dense log the search is not what takes the time.
				s.to = at
				return
			}
			if at, _ = clueFinder().next(b, at); at < 0 {
				return
			}
			s.hits = append(s.hits, at)
		}
	})
}

// next returns a position in the first clue at or after the line start from, or -1.
func (s *scout) next(b []byte, from int) int {
	if from < s.from {
		if hit, _ := clueFinder().next(b[:s.from], from); hit >= 0 {
			return hit
		}
	}
	s.working.Wait()
	if i := sort.SearchInts(s.hits, from); s.from < len(b) && i < len(s.hits) {
		return s.hits[i]
	}
	hit, _ := clueFinder().next(b, max(from, s.to))
	return hit
}
