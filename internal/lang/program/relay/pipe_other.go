//go:build !linux

package relay

// refillPipe does nothing: only Linux lets a pipe's reader write to it.
func refillPipe([]byte) {}
