package cli

import (
	"os"
	"os/exec"
	"runtime"
	"testing"
)

// ranAlone runs the test in a new process, and is false only there. The pace depends on
// the whole heap, which other tests would have filled.
func ranAlone(t *testing.T) bool {
	t.Helper()
	if os.Getenv("REHEARSE_TEST_ALONE") == t.Name() {
		return false
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "REHEARSE_TEST_ALONE="+t.Name(), "GOGC=", "GOMEMLIMIT=")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
	return true
}

// room returns how much garbage may pile up after a collection.
func room() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.NextGC - stats.HeapAlloc
}

func TestPaceMakesRoomUnlessTheUserHasSetOne(t *testing.T) {
	if ranAlone(t) {
		return
	}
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
	if ranAlone(t) {
		return
	}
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
