package gcpace

import "testing"

func TestALargeHeapGrowsLessBetweenCollections(t *testing.T) {
	for liveMiB, want := range map[uint64]int{0: 200, 10: 200, 64: 50, 160: 20, 4000: leastPercent} {
		if got := percentFor(liveMiB<<20, 200); got != want {
			t.Errorf("%d MiB may grow by %d%%, want %d%%", liveMiB, got, want)
		}
	}
}
