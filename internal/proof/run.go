package proof

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rehearse/rehearse/internal/base/git"
	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/meter"
	"github.com/rehearse/rehearse/internal/base/shard"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/evidence/mutants"
	"github.com/rehearse/rehearse/internal/evidence/since"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/project/lint"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/proof/isolate"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/workflow"
)

// Options say how to prove a project.
type Options struct {
	Language workflow.Language
	// Environ is the caller's environment. Commands see only what [isolate.NewPlace] keeps.
	Environ []string
	Shard   shard.Shard
	// MinScore is the percentage of mutants that must be caught.
	MinScore float64
	// Base, if set, is a revision with which the project is compared.
	Base *since.Revision
	// Began, if set, hears of the proof's folder as soon as there is one.
	Began func(folder string)
	// Progress, if set, hears of the work of each stage, one call at a time.
	Progress func(stage string, done, total int)
}

// A prover is one proof while it runs.
type prover struct {
	*Proof
	options Options
	stage   string
}

// Prove proves a project that has just been opened, in a fresh folder under its
// root. It leaves a receipt whatever the result; the error is for one that could
// not be left.
func Prove(ctx context.Context, p *project.Project, options Options) (*Proof, error) {
	proof, err := begin(ctx, p, options.Language)
	if err != nil {
		return nil, err
	}
	if options.Began != nil {
		options.Began(proof.Folder)
	}
	proof.Shard, proof.MinScore, proof.RequireProven = options.Shard, options.MinScore, true
	metered, calls := meter.Start(ctx)
	inputs, err := proof.isolate(ctx, p)
	if err == nil {
		proof.compareWithCommit(ctx, p.Root)
		proof.UnusedFiles = lists.Map(inputs.Unused, verdict.UnusedFileOf)
		err = (&prover{Proof: proof, options: options}).run(metered)
		proof.checkSources(inputs)
	}
	if proof.ModelCalls = calls(); ctx.Err() == nil {
		proof.AddError(err)
	}
	if proof.setVerdict(); ctx.Err() != nil {
		proof.Status = receipt.Interrupted
	}
	return proof, proof.end()
}

// compareWithCommit records how the inputs differ from the commit that the receipt names.
func (p *Proof) compareWithCommit(ctx context.Context, root string) {
	if p.Commit == "" {
		return
	}
	var err error
	if p.Uncommitted, err = (git.Repository{Dir: root}).Uncommitted(ctx, slices.Collect(maps.Keys(p.SourceHashes))); err != nil {
		p.logf("no commit is named, since the inputs cannot be compared with it: %v", err)
		p.Commit = ""
	}
}

// checkSources hashes the sources again.
func (p *Proof) checkSources(inputs *isolate.Inputs) {
	inputs, err := inputs.Again()
	var now map[string]string
	if err == nil {
		now, err = inputs.Hash()
	}
	if err != nil {
		p.Errors = append(p.Errors, fmt.Sprintf("the sources cannot be read again after the proof: %v", err))
		return
	}
	changes := receipt.Changes(p.SourceHashes, now)
	if p.SourceInputsUnchanged = len(changes) == 0; !p.SourceInputsUnchanged {
		const message = "the sources changed while the proof ran, so it is not true of them; prove them again\n"
		p.Errors = append(p.Errors, message+strings.Join(lists.Map(changes, receipt.Change.String), "\n"))
	}
}

func (p *prover) run(ctx context.Context) error {
	place, err := isolate.NewPlace(p.Folder, p.options.Environ)
	if err != nil {
		return err
	}
	defer place.Clear()
	s, err := suite.Load(p.Copy, p.Language)
	if err != nil {
		return err
	}
	if len(s.Units) == 0 && len(p.Copy.Invariants()) == 0 {
		return errors.New("there is no scenario, *.test.md suite or invariant, so nothing is shown; \"rehearse init DOC\" writes some")
	}
	documents, err := verdict.DocumentsUnderTest(s)
	if err != nil {
		return err
	}
	if err := p.lint(documents); err != nil {
		return err
	}
	p.enter("tests")
	runner, err := controls.NewRunner(ctx, s, controls.Options{
		Shard: p.Shard.Has, SearchShard: p.Shard, Environ: place.Environ, TempDir: place.Temp, Progress: p.progress,
	})
	if err != nil {
		return err
	}
	p.Programs = verdict.ProgramsUnderTest(s)
	p.Scope, p.UntestedBoundaries = scope(p.Copy, len(documents)-len(p.Programs), len(p.Programs)), boundaries(s, runner.Baseline(), p.SkippedInputs)
	p.recordWarnings(s, runner.Baseline())
	tests, err := p.recordTests(runner.Baseline())
	if err != nil {
		return err
	}

	if base := p.options.Base; base != nil {
		if err := p.compareWithBase(ctx, base, s, runner.Baseline()); err != nil {
			return err
		}
	}

	// The search of a document uses one core, so the searches run beside the edits.
	var searches errgroup.Group
	searches.Go(func() error { return p.search(ctx, runner) })
	err = errors.Join(p.mutate(ctx, runner), searches.Wait())
	if p.recordGuards(runner.Baseline()); ctx.Err() != nil {
		return ctx.Err()
	}
	p.BuildMatrix(s, tests)
	return err
}

// lint records the problems of the documents under test and of the suites.
func (p *prover) lint(documents []string) error {
	suites, err := p.Copy.Suites()
	p.Lint = lint.Documents(p.Copy, p.Language, slices.Concat(documents, suites))
	return err
}

func (p *prover) enter(stage string) {
	p.stage = stage
	p.logf("running the %s", stage)
	p.progress(0, 0)
}

func (p *prover) progress(done, total int) {
	if p.options.Progress != nil {
		p.options.Progress(p.stage, done, total)
	}
}

// mutate runs the controls, and then the mutants.
func (p *prover) mutate(ctx context.Context, runner *controls.Runner) error {
	p.enter("controls")
	results, err := runner.Controls(ctx)
	if err != nil {
		return err
	}
	p.Controls = append(p.Controls, results...)
	points, err := runner.Coverage()
	if err != nil {
		return err
	}
	for _, c := range points {
		p.Coverage = append(p.Coverage, verdict.Point{File: c.File, Line: c.Line, Column: c.Column, Kind: c.Kind, Label: c.Label, Tests: len(c.Tests)})
	}
	p.enter("mutants")
	if p.Mutation, err = runner.Mutants(ctx); errors.Is(err, mutants.ErrRed) {
		return nil // the tests say why
	}
	return err
}

// search runs the shard's share of the searches.
func (p *prover) search(ctx context.Context, runner *controls.Runner) (err error) {
	p.Searches = verdict.Searches(ctx, runner, p.Shard)
	for i := range p.Searches {
		// The index among all searches keeps the shards' files apart.
		index := i*max(p.Shard.Count, 1) + max(p.Shard.Index, 1) - 1
		err = cmp.Or(err, p.recordCounterexamples(index, &p.Searches[i]))
	}
	return err
}

func scope(p *project.Project, documents, programs int) string {
	var counts []string
	if documents > 0 {
		counts = append(counts, words.Count(documents, "document"))
	}
	if programs > 0 {
		counts = append(counts, words.Count(programs, "program"))
	}
	return fmt.Sprintf("the control flow, prompts and gates of %s in %s, with every reply scripted", words.List(counts, "and"), verdict.WorkflowFolders(p))
}
