//go:build unix

package follow

import (
	"os"
	"syscall"
)

// inodeOf narrows the search for a file. Only [os.SameFile] settles it.
func inodeOf(info os.FileInfo) uint64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ino
	}
	return 0
}
