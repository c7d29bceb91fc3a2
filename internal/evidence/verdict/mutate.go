package verdict

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/base/shard"
	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/evidence/matrix"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario/suite"
)

// MutateOptions say what [Mutate] runs, beside its runner's own.
type MutateOptions struct {
	// ControlsOnly leaves out the generated mutants.
	ControlsOnly bool
	MinScore     float64
	// Shard is the one whose share the runner keeps.
	Shard shard.Shard
}

// Mutate tries a runner's controls, and its mutants unless some test fails with no
// edit. The results hold only such tests, and the claims only if no control is left out.
func Mutate(ctx context.Context, runner *controls.Runner, options MutateOptions) (_ *Results, err error) {
	r, filter := new(NewResults()), runner.Options()
	r.MinScore, r.Programs = options.MinScore, ProgramsUnderTest(runner.Suite())
	for _, result := range FailingUnits(runner.Baseline()) {
		r.Tests = append(r.Tests, TestsOf(result)...)
	}
	if r.Controls, err = runner.Controls(ctx); err != nil {
		return nil, err
	}
	// The first shard answers for the claims, and is the only one that is sure of a share.
	first := options.Shard.Has(0)
	if first && filter.Match == nil && filter.File == nil {
		r.Searches = Searches(ctx, runner, shard.Shard{})
		if r.BuildMatrix(runner.Suite(), runner.Baseline()); !options.Shard.IsZero() {
			r.Matrix.Claims = slices.DeleteFunc(r.Matrix.Claims, func(c matrix.Claim) bool { return c.Status != matrix.Failed })
		}
	}
	if !options.ControlsOnly && len(r.Tests) == 0 {
		if r.Mutation, err = runner.Mutants(ctx); err != nil {
			return nil, err
		}
	}
	if first {
		r.AddError(r.nothingTried(runner, options.ControlsOnly))
	}
	return r, ctx.Err()
}

// FailingUnits returns the results of the units in which some test fails.
func FailingUnits(report *suite.Report) []*suite.Result {
	return slices.DeleteFunc(slices.Clone(report.Results), func(r *suite.Result) bool {
		return !slices.ContainsFunc(TestsOf(r), func(t Test) bool { return t.Item().State == Failed })
	})
}

// nothingTried says why a run shows nothing although no edit got past the tests, or returns nil.
func (r *Results) nothingTried(runner *controls.Runner, controlsOnly bool) error {
	filter := runner.Options()
	if controlsOnly && len(r.Controls) == 0 {
		return noControls(filter)
	}
	if r.Mutation != nil && len(r.Mutation.Mutants) > 0 {
		return nil
	}
	switch _, err := DocumentsUnderTest(runner.Suite()); {
	case err != nil, r.Mutation == nil, len(r.Controls) > 0, filter.Mutant != nil:
		return err
	case filter.Match != nil:
		return fmt.Errorf("no control or mutant matches %q", filter.Match)
	case len(r.Programs) > 0:
		return fmt.Errorf("there is nothing to run: %s; declare a control under a claim in %s", matrix.CodeMutants, project.FileName)
	}
	return errors.New("there is nothing to mutate: no document there has a prompt, a question, a call or a condition")
}

func noControls(filter controls.Options) error {
	switch {
	case filter.Match != nil:
		return fmt.Errorf("no control matches %q", filter.Match)
	case filter.File != nil:
		return errors.New("no control edits a document there")
	}
	return errors.New("there is no control to run; declare one under a claim in " + project.FileName)
}
