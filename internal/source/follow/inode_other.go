//go:build !unix

package follow

import "os"

// inodeOf is the same for every file where the system's number for it is not exposed.
func inodeOf(os.FileInfo) uint64 { return 0 }
