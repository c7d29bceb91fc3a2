package controls

import (
	"context"
	"slices"

	"github.com/rehearse/rehearse/internal/evidence/mutants"
	"github.com/rehearse/rehearse/internal/scenario/cover"
)

type (
	// A Mutant is a document with one generated fault, and what became of it.
	Mutant = mutants.Mutant
	// An Outcome is what became of a mutant.
	Outcome = mutants.Outcome
	// A Report lists mutants, and counts their outcomes.
	Report = mutants.Report
)

// The outcomes of a mutant.
const (
	Caught     = mutants.Caught     // a check failed
	Missed     = mutants.Missed     // none did, and the change is not shown harmless
	Equivalent = mutants.Equivalent // a complete search found no difference
	Unviable   = mutants.Unviable   // it does not load, or only trips on an unbound name
	Timeout    = mutants.Timeout    // it only runs out of steps
	Ignored    = mutants.Ignored    // missed, and excused by the project file
)

// ErrRed is the error of [Runner.Mutants] if the tests fail with no edit at all.
var ErrRed = mutants.ErrRed

// Mutants generates faults in the project's documents, and runs the tests that
// reach each. Where none fails, it searches for a path on which the fault shows.
func (r *Runner) Mutants(ctx context.Context) (*Report, error) {
	o := r.options
	return r.lab.Run(ctx, mutants.Options{Keep: r.keepsMutant, Thorough: o.Thorough, Suggest: o.Suggest, Progress: o.Progress})
}

// List returns the mutants that [Runner.Mutants] would run.
func (r *Runner) List() ([]*Mutant, error) {
	all, err := r.lab.List()
	return slices.DeleteFunc(all, func(m *Mutant) bool { return !r.keepsMutant(m) }), err
}

// Coverage returns each branch, loop exit, prompt and question of the project's
// documents, with the untouched tests that reach it.
func (r *Runner) Coverage() ([]cover.Point, error) { return r.lab.Coverage.Points(r.suite) }

func (r *Runner) keepsMutant(m *Mutant) bool {
	o := r.options
	return (o.Match == nil || o.Match.MatchString(m.Name())) && (o.File == nil || o.File(m.File)) &&
		(o.Shard == nil || o.Shard(m.Index)) && (o.Mutant == nil || o.Mutant(m))
}
