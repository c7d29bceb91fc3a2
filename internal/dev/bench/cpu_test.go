//go:build unix

package bench

import (
	"testing"
	"time"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/ui/cli"
	"github.com/rehearse/rehearse/trace"
)

// BenchmarkTwentyTurns reports each side's CPU time, the garbage collector's
// included. The sides take turns, so that load on the machine falls on both alike.
func BenchmarkTwentyTurns(b *testing.B) {
	defer cli.PaceCollector()() // as in the command; set GOGC=100 for Go's own pace
	p, f := loadPlanning(b), newFloor(b)
	var engine, byHand time.Duration
	var text []byte
	batch, runs := make([][]round, 100), 0
	for b.Loop() {
		for i := range batch {
			batch[i] = fiveRounds(runs)
			runs++
		}
		start := testkit.CPUTime(b)
		for _, rounds := range batch {
			got := p.run(b.Context(), rounds)
			if got.Outcome.Status != trace.Done {
				b.Fatal(got.Outcome.Error)
			}
			text = got.Append(text[:0])
		}
		middle := testkit.CPUTime(b)
		for _, rounds := range batch {
			turns, err := f.run(&p.plain, rounds)
			if err != nil {
				b.Fatal(err)
			}
			text = render(text[:0], turns)
		}
		engine, byHand = engine+middle-start, byHand+testkit.CPUTime(b)-middle
	}
	b.ReportMetric(0, "ns/op") // the sum of the two sides means nothing
	b.ReportMetric(float64(engine)/float64(runs), "engine-cpu-ns/run")
	b.ReportMetric(float64(byHand)/float64(runs), "floor-cpu-ns/run")
	b.ReportMetric(float64(engine)/float64(byHand), "engine/floor")
}
