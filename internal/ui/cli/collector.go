package cli

import (
	"os"
	"runtime"
)

// extraGarbage is how much more than usual may pile up between collections.
const extraGarbage = 32 << 20

// PaceCollector spaces out collections until done is called, unless the user has set
// GOGC or GOMEMLIMIT. Runs, mutants and the search make much garbage and keep
// little, so at Go's usual pace the collector takes up to half of their time.
//
// Go has no setting for that: a larger GOGC multiplies a large heap too, and one
// that is adjusted after each collection comes too late on busy cores. So it
// holds a ballast, which counts as live but is never touched, and is not resident.
func PaceCollector() (done func()) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	ballast := make([]byte, extraGarbage)
	return func() { runtime.KeepAlive(ballast) }
}
