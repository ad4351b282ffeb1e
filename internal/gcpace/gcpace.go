// Package gcpace keeps the garbage collector out of a short run, and keeps a large heap from doubling.
//
// Kubernetes' and Helm's libraries allocate about 7 MB as they start, and collecting that costs a sixth of the
// time for one pasted error. This package imports none of them, so its init runs before theirs.
package gcpace

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

const (
	// startPercent puts the first collection at 32 MB.
	startPercent = 800
	// mostGarbage is how far a heap may grow between collections, unless that is under leastPercent of it.
	// The percentage keeps the collector's work in proportion to the program's.
	mostGarbage  = 32 << 20
	leastPercent = 15
)

var (
	mu sync.Mutex
	// steadyPercent applies from the first collection on.
	steadyPercent = 100
	isSteady      bool
)

func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(startPercent)
	afterNextCollection()
}

func afterNextCollection() { runtime.AddCleanup(new([64]byte), settle, struct{}{}) }

func settle(struct{}) {
	mu.Lock()
	defer mu.Unlock()
	isSteady = true
	pace()
	afterNextCollection()
}

func pace() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(percentFor(live[0].Value.Uint64(), steadyPercent))
}

func percentFor(liveBytes uint64, steady int) int {
	allowed := int(100 * mostGarbage / max(liveBytes, 1<<20))
	return min(steady, max(allowed, leastPercent))
}

// SetSteady is [debug.SetGCPercent] for after the start, while the heap is small. GOGC stands over it.
func SetSteady(percent int) {
	mu.Lock()
	defer mu.Unlock()
	steadyPercent = percent
	if isSteady {
		pace()
	}
}
