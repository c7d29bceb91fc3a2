package collector

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

// awaitPercent collects until the pace has followed, which it does in the background.
func awaitPercent(t *testing.T, want uint64) {
	t.Helper()
	percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	for range 2000 {
		runtime.GC()
		if metrics.Read(percent); percent[0].Value.Uint64() == want {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
	t.Fatalf("GOGC is %d, want %d", percent[0].Value.Uint64(), want)
}

func TestThePaceIsUsualOnlyWhileMuchIsLive(t *testing.T) {
	t.Setenv("GOGC", "")
	Pace()
	awaitPercent(t, 800)
	live := make([]byte, 2*leastGarbage)
	awaitPercent(t, 100)
	runtime.KeepAlive(live)
	awaitPercent(t, 800)
}
