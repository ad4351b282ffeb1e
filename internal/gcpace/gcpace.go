// Package gcpace keeps the garbage collector out of a short run.
//
// Kubernetes' and Helm's libraries allocate about 7 MB as they start, and collecting that costs a sixth of the
// time for one pasted error. This package imports none of them, so its init runs before theirs.
package gcpace

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"
)

// startPercent puts the first collection at 32 MB.
const startPercent = 800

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
	runtime.AddCleanup(new([64]byte), settle, struct{}{})
}

func settle(struct{}) {
	mu.Lock()
	defer mu.Unlock()
	isSteady = true
	debug.SetGCPercent(steadyPercent)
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
