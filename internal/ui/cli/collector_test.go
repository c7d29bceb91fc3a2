package cli

import (
	"runtime"
	"runtime/debug"
	"testing"
)

// room returns how much garbage may pile up after a collection.
func room() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.NextGC - stats.HeapAlloc
}

func TestPaceMakesRoomUnlessTheUserHasSetOne(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	for _, c := range []struct {
		percent, limit string
		paced          bool
	}{{"", "", true}, {"100", "", false}, {"", "1GiB", false}} {
		t.Setenv("GOGC", c.percent)
		t.Setenv("GOMEMLIMIT", c.limit)
		done := PaceCollector()
		if got := room(); (got >= extraGarbage) != c.paced {
			t.Errorf("%+v: there is room for %d bytes", c, got)
		}
		done()
	}
}

func TestPaceKeepsALargeHeapFromDoubling(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	defer PaceCollector()()
	kept := make([]byte, 200<<20)
	defer runtime.KeepAlive(kept)
	for range 1000 { // the pace is set on a goroutine of its own
		if room() < uint64(len(kept)) {
			return
		}
	}
	t.Errorf("there is room for %d bytes", room())
}
