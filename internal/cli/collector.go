package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// leastGarbage is how much may pile up between collections however little is live.
const leastGarbage = 32 << 20

// paceCollector spaces out garbage collections while the heap is small. Runs,
// mutants and the search make much garbage and keep little, so at Go's usual
// pace the collector takes up to half of a command's time. Once more than
// leastGarbage is live the pace is the usual one, so peak memory is as well.
func paceCollector() {
	const usualPercent, smallestHeap = 100, 4 << 20 // Go's own
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(usualPercent, int(usualPercent*leastGarbage/max(smallestHeap, live[0].Value.Uint64()))))
	// The next collection finds this object unreachable, and so sets the pace again.
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
