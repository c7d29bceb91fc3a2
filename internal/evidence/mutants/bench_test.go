//go:build unix

package mutants_test

import (
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/evidence/mutants"
)

// BenchmarkMutants loads this repository, runs its tests, and lists and tries every
// mutant, with nothing kept from one round to the next.
func BenchmarkMutants(b *testing.B) {
	total, before := 0, testkit.CPUTime(b)
	for b.Loop() {
		total += len(run(b, repository, 0, mutants.Options{}).Mutants)
	}
	b.ReportMetric(float64(total)/(testkit.CPUTime(b)-before).Seconds(), "mutants/cpu-s")
}
