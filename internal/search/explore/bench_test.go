//go:build unix

package explore_test

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"runtime/metrics"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow/authority"
)

// BenchmarkSearch measures this repository's planning workflow, and upstream's
// too if REHEARSE_XMD names the public documents.
func BenchmarkSearch(b *testing.B) {
	b.Run("ours", func(b *testing.B) { benchmarkFolder(b, planningFolder) })
	b.Run("public", func(b *testing.B) {
		corpus := os.Getenv("REHEARSE_XMD")
		if corpus == "" {
			b.Skip("REHEARSE_XMD is not set")
		}
		benchmarkFolder(b, filepath.Join(corpus, "workflows", "adversarial-implementation"))
	})
}

func benchmarkFolder(b *testing.B, folder string) {
	for _, c := range []struct {
		name, document string
		level          sample.Level
		paths          string
		edits          []string
	}{
		{"Planning/valid", "Planning.md", sample.Valid, "156", nil},
		{"Planning/repair", "Planning.md", sample.Repair, "6669061", nil},
		{"Planning/all", "Planning.md", sample.All, "", nil},
		{"Planning/max=50", "Planning.md", sample.All, "", []string{"Planning.md", "max={5}", "max={50}"}},
		{"start", "start.md", sample.All, "", nil},
	} {
		b.Run(c.name, func(b *testing.B) {
			var r *explore.Result
			measure(b, func() {
				r = search(b, edited(b, folder, c.document, c.edits...), explore.Options{Classes: c.level, Authority: authority.New(workDir)})
			})
			if !r.Complete() || r.Broken() != nil || c.paths != "" && r.Paths.String() != c.paths {
				b.Fatalf("%v paths, gaps %v, broken %v", r.Paths, r.Gaps, r.Broken())
			}
			b.ReportMetric(float64(r.States), "states")
		})
	}
}

// measure reports the CPU time of a job, the collector's included, and the most
// memory that the runtime held from the system.
func measure(b *testing.B, job func()) {
	b.ReportAllocs()
	debug.FreeOSMemory()
	start, peak := testkit.CPUTime(b), uint64(0)
	for b.Loop() {
		job()
		peak = max(peak, heldBytes()) // the runtime is slow to give memory back
	}
	b.ReportMetric((testkit.CPUTime(b)-start).Seconds()*1000/float64(b.N), "cpu-ms/op")
	b.ReportMetric(float64(peak)/(1<<20), "peak-MB")
}

func heldBytes() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}
