//go:build unix

package mutants_test

import (
	"syscall"
	"testing"
	"time"

	"github.com/rehearse/rehearse/internal/mutants"
)

// BenchmarkMutants loads this repository, runs its tests, and lists and tries every
// mutant, with nothing kept from one round to the next.
func BenchmarkMutants(b *testing.B) {
	total, before := 0, cpuTime(b)
	for b.Loop() {
		total += len(run(b, repository, 0, mutants.Options{}).Mutants)
	}
	b.ReportMetric(float64(total)/(cpuTime(b)-before).Seconds(), "mutants/cpu-s")
}

func cpuTime(b *testing.B) time.Duration {
	b.Helper()
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
