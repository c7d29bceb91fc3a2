package controls

import (
	"context"
	"slices"

	"github.com/rehearse/rehearse/internal/evidence/mutants"
	"github.com/rehearse/rehearse/internal/scenario/cover"
)

// Mutants generates faults in the project's documents, and runs the tests that
// reach each. Where none fails, it searches for a path on which the fault shows.
func (r *Runner) Mutants(ctx context.Context) (*mutants.Report, error) {
	o := r.options
	return r.lab.Run(ctx, mutants.Options{Keep: r.keepsMutant, Thorough: o.Thorough, Suggest: o.Suggest, Progress: o.Progress})
}

// List returns the mutants that [Runner.Mutants] would run.
func (r *Runner) List() ([]*mutants.Mutant, error) {
	all, err := r.lab.List()
	return slices.DeleteFunc(all, func(m *mutants.Mutant) bool { return !r.keepsMutant(m) }), err
}

// Coverage returns each branch, loop exit, prompt and question of the project's
// documents, with the untouched tests that reach it.
func (r *Runner) Coverage() ([]cover.Point, error) { return r.lab.Coverage.Points(r.suite) }

func (r *Runner) keepsMutant(m *mutants.Mutant) bool {
	o := r.options
	return (o.Match == nil || o.Match.MatchString(m.Name())) && (o.File == nil || o.File(m.File)) &&
		(o.Shard == nil || o.Shard(m.Index)) && (o.Mutant == nil || o.Mutant(m))
}
