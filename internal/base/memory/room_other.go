//go:build !linux

package memory

func measure() (int64, bool) { return 0, false }
