package gcpace

import "testing"

func TestTheLimitLeavesRoomAboveAnyHeap(t *testing.T) {
	for liveMiB, want := range map[int64]int64{0: 240, 200: 240, 400: 540, 4000: 5940} {
		if got := limitFor(liveMiB<<20) >> 20; got != want {
			t.Errorf("the limit for %d MiB is %d, want %d", liveMiB, got, want)
		}
	}
}
