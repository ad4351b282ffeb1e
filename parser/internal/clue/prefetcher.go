package clue

import (
	"bytes"
	"sort"
	"sync"
)

const (
	// minSieved is the smallest block that is searched whole, with the sieve. A busy pipe gives 64 KiB at a time.
	minSieved = 2 * batchLen
	// minPrefetch is the smallest block that repays starting a goroutine.
	minPrefetch = 128 << 10
	// callerPercent is under half, because the caller also reads what is found.
	callerPercent = 45
	// maxPrefetchedHits ends the search in a dense log, where it is not what takes the time.
	maxPrefetchedHits = 256
)

// Prefetcher searches the second half of a large block of lines on another
// core, while its caller works through the first. A smaller block it sieves at once.
// It is not safe for concurrent use.
type Prefetcher struct {
	finder  *Finder
	block   []byte
	working sync.WaitGroup
	// hits holds the first hit of each line in block[from:to].
	from, to int
	hits     []int
}

// NewPrefetcher returns a Prefetcher that searches with finder.
func NewPrefetcher(finder *Finder) *Prefetcher { return &Prefetcher{finder: finder} }

// Start begins the search of block[from:], which must be whole lines.
// The block must not change until [Prefetcher.Finish] has returned.
func (p *Prefetcher) Start(block []byte, from int) {
	p.block = block
	p.from, p.to = len(block), len(block)
	p.hits = p.hits[:0]
	size := len(block) - from
	if size < minSieved {
		return
	}
	if size < minPrefetch {
		p.from = from
		p.hits = p.finder.appendHits(p.hits, block, from)
		return
	}
	p.from = nextLine(block, from+size*callerPercent/100)
	p.working.Go(p.prefetch)
}

// StartWith is [Prefetcher.Start] for a block that ends with lines that have been searched already.
func (p *Prefetcher) StartWith(block []byte, known *Hits) {
	pieceStart := len(block) - known.to
	p.block = block
	p.from, p.to = pieceStart+known.from, len(block)
	p.hits = p.hits[:0]
	for _, hit := range known.at {
		p.hits = append(p.hits, pieceStart+hit)
	}
}

// Finder returns the Finder that the Prefetcher searches with.
func (p *Prefetcher) Finder() *Finder { return p.finder }

func (p *Prefetcher) prefetch() {
	for line := p.from; line < len(p.block); {
		if len(p.hits) == maxPrefetchedHits {
			p.to = line
			return
		}
		hit := p.finder.Next(p.block, line)
		if hit < 0 {
			return
		}
		p.hits = append(p.hits, hit)
		line = nextLine(p.block, hit)
	}
}

func nextLine(block []byte, at int) int { return at + bytes.IndexByte(block[at:], '\n') + 1 }

// Next is [Finder.Next] on the block. from must be the start of a line.
func (p *Prefetcher) Next(from int) int {
	if from < p.from {
		if hit := p.finder.Next(p.block[:p.from], from); hit >= 0 {
			return hit
		}
	}
	p.working.Wait()
	if i := sort.SearchInts(p.hits, from); i < len(p.hits) {
		return p.hits[i]
	}
	return p.finder.Next(p.block, max(from, p.to))
}

// Finish waits for the other core, and lets go of the block.
func (p *Prefetcher) Finish() {
	p.working.Wait()
	p.block = nil
}
