//go:build !linux

package scenario

// killMarked finds nothing, since only Linux shows other processes' environments
// as files. Ctrl-C still reaches the commands through the terminal.
func killMarked(string) (found bool) { return false }
