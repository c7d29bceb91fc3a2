// Package collector sets the pace of garbage collection for a whole process, so
// it is for commands and benchmarks, and never for a library.
package collector

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// leastGarbage is how much may pile up between collections however little is live.
const leastGarbage = 32 << 20

// Pace spaces out collections while the heap is small, unless GOGC is set. Runs,
// mutants and the search make much garbage and keep little, so at Go's usual
// pace the collector takes up to half of their time. Once more than leastGarbage
// is live the pace is the usual one, so peak memory is as well.
func Pace() {
	if os.Getenv("GOGC") == "" {
		adjust()
	}
}

func adjust() {
	const usualPercent, smallestHeap = 100, 4 << 20 // Go's own
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(usualPercent, int(usualPercent*leastGarbage/max(smallestHeap, live[0].Value.Uint64()))))
	// The next collection finds this object unreachable, and so sets the pace again.
	runtime.AddCleanup(new(*byte), func(struct{}) { adjust() }, struct{}{})
}
