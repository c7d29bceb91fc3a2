//go:build unix

package cli

import (
	"io"
	"os"
	"testing"

	"github.com/rehearse/rehearse/internal/dev/testkit"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/proof/isolate"
)

// BenchmarkProve runs the whole command, report included, on a copy of this repository.
func BenchmarkProve(b *testing.B) {
	p, err := project.Open("../../..")
	testkit.Check(b, err)
	inputs, err := isolate.Survey(p, lang.New())
	testkit.Check(b, err)
	p, _, err = inputs.Copy(b.Context(), b.TempDir())
	testkit.Check(b, err)
	before := testkit.CPUTime(b)
	for b.Loop() {
		if status := Main(b.Context(), Env{Args: []string{"prove"}, Stdout: io.Discard, Stderr: io.Discard, Dir: p.Root, Environ: os.Environ()}); status != 0 {
			b.Fatalf("status %d", status)
		}
	}
	b.ReportMetric((testkit.CPUTime(b)-before).Seconds()/float64(b.N), "cpu-s/op")
}
