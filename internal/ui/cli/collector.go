package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/rehearse/rehearse/internal/base/memory"
)

const (
	// extraGarbage is how much more than usual may pile up between collections.
	extraGarbage = 32 << 20
	// mostGarbage bounds it, unless that is under leastPercent of the live heap.
	mostGarbage, leastPercent = 52 << 20, 40
	usualPercent              = 100
)

// PaceCollector spaces out collections until done is called, unless the user has set
// GOGC or GOMEMLIMIT. Runs, mutants and the search make much garbage and keep
// little, so at Go's usual pace the collector takes up to half of their time.
//
// Go has no setting for that: a larger GOGC multiplies a large heap too, and one
// that is raised after each collection comes too late on busy cores. So it
// holds a ballast, which counts as live but is never touched, and is not resident.
// A large suite keeps much, and for that it lowers GOGC, lest the heap double.
// Under a tight cap on the address space, it has the collector keep below that instead.
func PaceCollector() (done func()) {
	if room, capped := memory.Room(); capped && room < 1<<30 && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(room / 2) // the heap grows in large steps, and has gaps
		return func() {}
	}
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	p := &pacer{ballast: make([]byte, extraGarbage), percent: usualPercent}
	p.adjust()
	return p.stop
}

type pacer struct {
	mu      sync.Mutex
	ballast []byte // nil once it has stopped
	percent int
}

// adjust sets the pace for the heap that is live now, and again after the next collection.
func (p *pacer) adjust() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ballast == nil {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	p.set(max(leastPercent, int(100*mostGarbage/max(live[0].Value.Uint64(), mostGarbage))))
	runtime.AddCleanup(new(*byte), (*pacer).adjust, p)
}

func (p *pacer) set(percent int) {
	if percent != p.percent { // it stops the world
		p.percent = percent
		debug.SetGCPercent(percent)
	}
}

func (p *pacer) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ballast = nil
	p.set(usualPercent)
}
