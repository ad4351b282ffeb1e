package clue

import (
	"bytes"
	"slices"
	"testing"
)

func TestPrefetcherFindsEveryLine(t *testing.T) {
	// One Prefetcher serves all the blocks, as it does in a stream.
	prefetcher := NewPrefetcher(finderOf("ninebytes"))
	for _, c := range []struct {
		name         string
		lines, every int
	}{
		{"sparse", 20_000, 1000},
		{"too small to share", 100, 7},
		{"sieved, and too small to share", 5000, 7},
		{"more hits than it keeps", 20_000, 3},
		{"first line only", 20_000, 20_000},
	} {
		var block []byte
		var want []int
		for i := range c.lines {
			if i%c.every == 0 {
				want = append(want, len(block))
				block = append(block, "ninebytes "...)
			}
			block = append(block, "all is well\n"...)
		}

		var got []int
		prefetcher.Start(block, 0)
		for hit := prefetcher.Next(0); hit >= 0; hit = prefetcher.Next(nextLine(block, hit)) {
			got = append(got, bytes.LastIndexByte(block[:hit], '\n')+1)
		}
		prefetcher.Finish()
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %d lines, want %d", c.name, len(got), len(want))
		}
	}
}
