package pods

import (
	"fmt"
	"testing"
	"time"
)

func TestBookmarkSkipsExactlyWhatWasRead(t *testing.T) {
	var b bookmark
	read := func(millis ...int64) (fresh []int64) {
		b.resume()
		for _, ms := range millis {
			if b.record(time.UnixMilli(ms), []byte("same line")) {
				fresh = append(fresh, ms)
			}
		}
		return fresh
	}
	read(1000, 5900, 5900, 6100)
	// The replay repeats old lines, adds a third twin, and has one that was stamped early but written late.
	if got := read(1000, 5900, 5900, 5900, 6100, 5950, 6200); fmt.Sprint(got) != "[5900 5950 6200]" {
		t.Errorf("got %v", got)
	}
}
