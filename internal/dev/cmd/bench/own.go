//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// splitVariable, in a job's environment, has the meter tell [cost.Own] from the rest.
const splitVariable = "BENCH_SPLIT"

// followOwn samples the CPU time of a process and its children, but not of theirs,
// until total is called. For rehearse those are itself and its keepers, and what
// is left is the programs'. No total that the kernel keeps tells the two apart.
func followOwn(root int) (total func() time.Duration) {
	stop, sum := make(chan struct{}), make(chan time.Duration)
	go func() {
		used := map[int]time.Duration{}
		for ticks := time.Tick(10 * time.Millisecond); ; {
			for _, process := range append(childrenOf(root), root) {
				used[process] = max(used[process], cpuOf(process))
			}
			select {
			case <-ticks:
			case <-stop:
				var all time.Duration
				for _, d := range used {
					all += d
				}
				sum <- all
				return
			}
		}
	}()
	return func() time.Duration {
		close(stop)
		return <-sum
	}
}

func childrenOf(process int) (children []int) {
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", process)) // the pattern is sound
	for _, file := range files {
		text, _ := os.ReadFile(file) // the thread may have ended
		for field := range strings.FieldsSeq(string(text)) {
			id, _ := strconv.Atoi(field)
			children = append(children, id)
		}
	}
	return children
}

// cpuOf reads the clock that clock_getcpuclockid names. It is 0 once the process is gone.
func cpuOf(process int) time.Duration {
	var used unix.Timespec
	_ = unix.ClockGettime(int32(^process<<3|2), &used)
	return time.Duration(used.Nano())
}
