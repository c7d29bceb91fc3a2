package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// Between collections, garbage may grow to extraGarbage plus keptPercent of what is kept.
const (
	extraGarbage = 36 << 20
	keptPercent  = 50
)

// PaceCollector spaces out collections until done is called, unless the user has set
// GOGC or GOMEMLIMIT. Runs, mutants and the search make much garbage and keep
// little, so at Go's usual pace the collector takes up to half of their time. A large
// suite keeps much, and that pace would double it.
//
// Go has no setting for that: a larger GOGC multiplies a large heap too, and one
// that is adjusted after each collection comes too late on busy cores. So it
// holds a ballast, which counts as live but is never touched, and is not resident.
func PaceCollector() (done func()) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	ballast, usual := make([]byte, extraGarbage*100/keptPercent), debug.SetGCPercent(keptPercent)
	return func() {
		runtime.KeepAlive(ballast)
		debug.SetGCPercent(usual)
	}
}
