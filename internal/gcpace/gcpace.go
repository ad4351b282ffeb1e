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
	// ceiling is the soft limit on the runtime's memory while the live heap is at most fitsUnderCeiling.
	// Unlike a low percentage, a limit costs a small heap nothing, and has free pages returned at once.
	ceiling          = 240 << 20
	fitsUnderCeiling = 200 << 20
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
	afterNextCollection(settle)
	if os.Getenv("GOMEMLIMIT") == "" {
		afterNextCollection(moveLimit)
	}
}

func afterNextCollection(run func()) {
	runtime.AddCleanup(new([64]byte), func(struct{}) { run() }, struct{}{})
}

func settle() {
	mu.Lock()
	defer mu.Unlock()
	isSteady = true
	debug.SetGCPercent(steadyPercent)
}

func moveLimit() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(limitFor(int64(live[0].Value.Uint64())))
	afterNextCollection(moveLimit)
}

// limitFor rises faster than the heap, which keeps the collector's work in proportion to the program's.
func limitFor(liveBytes int64) int64 {
	excess := max(0, liveBytes-fitsUnderCeiling)
	return ceiling + excess*3/2
}

// SetSteady is [debug.SetGCPercent] for after the start. GOGC stands over it.
func SetSteady(percent int) {
	mu.Lock()
	defer mu.Unlock()
	steadyPercent = percent
	if isSteady {
		debug.SetGCPercent(percent)
	}
}
