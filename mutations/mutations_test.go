package mutations

import (
	"testing"

	runner "github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/evidence/mutants"
)

// Results are converted by their spelling, so a constant that is spelt otherwise would match none.
func TestConstantsAreThoseOfTheRunner(t *testing.T) {
	for public, internal := range map[Verdict]runner.Verdict{
		Holds: runner.Caught, Survived: runner.Survived, Invalid: runner.Invalid,
		RedBaseline: runner.RedBaseline, NotRecovered: runner.NotRecovered, Undecided: runner.Undecided,
	} {
		if public != Verdict(internal) {
			t.Errorf("the verdict %q is %q to the runner", public, internal)
		}
	}
	for public, internal := range map[Outcome]mutants.Outcome{
		Caught: mutants.Caught, Missed: mutants.Missed, Equivalent: mutants.Equivalent,
		Unviable: mutants.Unviable, Timeout: mutants.Timeout, Ignored: mutants.Ignored,
	} {
		if public != Outcome(internal) {
			t.Errorf("the outcome %q is %q to the runner", public, internal)
		}
	}
}
