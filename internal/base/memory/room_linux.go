package memory

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

func measure() (int64, bool) {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_AS, &limit); err != nil || limit.Cur >= math.MaxInt64 {
		return 0, false
	}
	var pages int64
	if sizes, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(sizes), &pages) // without the figure, all of the cap counts as room
	}
	return max(0, int64(limit.Cur)-pages*int64(os.Getpagesize())), true
}
