//go:build !linux

package program

import "io/fs"

// isUntouched is never sure: here a process may outlive its run, and write later.
func isUntouched(_, _ fs.FileInfo) bool { return false }
