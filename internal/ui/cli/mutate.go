package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/base/atomicfile"
	"github.com/rehearse/rehearse/internal/base/shard"
	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/evidence/matrix"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/project"
)

type mutateFlags struct {
	run, matrix, suggest, base              string
	components                              []string
	minScore                                float64
	controls, list, thorough, verbose, json bool
	shard                                   shard.Shard
	ci                                      ciFlags
}

func (a *app) mutateCommand() *cobra.Command {
	var flags mutateFlags
	cmd := &cobra.Command{
		Use:   "mutate [PATH...]",
		Short: "Break the workflows on purpose, and see that the tests notice",
		Long: `Break the workflows on purpose, and see that the tests notice.

Each control of rehearse.yaml edits a document in memory. It holds if its scenario
passes untouched, the check that it names fails under the edit, and the scenario
passes again without it.

Then come generated mutants, each a small fault in one document. One that no test
catches fails the command, unless a complete search shows that it changes nothing.
A PATH keeps only the edits to documents under it. If it is a scenario or a
*.test.md suite, the mutants meet only the tests so named, and no control runs.`,
		Example: `  rehearse mutate
  rehearse mutate --suggest testdata/scripts
  rehearse mutate --base main --min-score 90
  rehearse mutate --controls --run gate -v
  rehearse mutate --controls --matrix docs/evidence-matrix.md`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.mutate(cmd.Context(), a.expand(args), &flags) },
	}
	set := cmd.Flags()
	set.BoolVar(&flags.controls, "controls", false, "run the declared controls alone")
	set.StringVar(&flags.run, "run", "", "run only the controls whose name or claim, and the mutants whose place or operator, matches this `regexp`")
	set.BoolVar(&flags.list, "list", false, "print the mutants as diffs, and try none")
	set.StringVar(&flags.suggest, "suggest", "", "write scenarios that catch the missed mutants to this `folder`")
	minScoreFlag(cmd, &flags.minScore)
	set.StringVar(&flags.base, "base", "", "mutate only the lines that differ from this git `revision`")
	componentDirFlag(cmd, &flags.components)
	set.BoolVar(&flags.thorough, "thorough", false, "run every test against every mutant, and so list every check that catches it")
	set.StringVar(&flags.matrix, "matrix", "", "write the evidence matrix to this Markdown `file`")
	set.BoolVarP(&flags.verbose, "verbose", "v", false, "print what each control's check said under the edit, and every mutant")
	shardFlag(cmd, &flags.shard)
	flags.ci.declare(cmd)
	flags.ci.declareStryker(cmd)
	jsonFlag(cmd, &flags.json)
	cmd.MarkFlagsMutuallyExclusive("shard", "matrix")
	for _, name := range []string{"list", "suggest", "min-score", "base", "thorough", "stryker"} {
		cmd.MarkFlagsMutuallyExclusive("controls", name)
	}
	cmd.MarkFlagsMutuallyExclusive("list", "suggest")
	cmd.MarkFlagsMutuallyExclusive("list", "matrix")
	return cmd
}

func (a *app) mutate(ctx context.Context, paths []string, flags *mutateFlags) error {
	tests := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !isTestFile(path) })
	p, options, err := a.mutateScope(ctx, slices.DeleteFunc(paths, isTestFile), tests, flags)
	if err != nil {
		return usage(err)
	}
	s, err := a.mutateSuite(p, tests, flags.components)
	if err != nil {
		return err
	}
	bar := a.startProgress("mutating", 0)
	defer bar.stop()
	options.Progress = bar.set
	runner, err := controls.NewRunner(ctx, s, options)
	if err != nil {
		return err
	}
	if flags.list {
		bar.stop()
		return a.listMutants(runner, flags.json)
	}
	summary := newMutateSummary(runner.Baseline())
	summary.minScore, summary.scripts = flags.minScore, a.rel(p.Tree.Path(p.Scripts))
	if summary.Controls, err = runner.Controls(ctx); err != nil {
		return err
	}
	// With some controls left out, every claim would look unproven.
	if options.Match == nil && options.File == nil && flags.shard.Has(0) {
		results := verdict.Results{Controls: summary.Controls, Searches: verdict.Searches(ctx, runner, shard.Shard{})}
		results.BuildMatrix(s, runner.Baseline())
		summary.Matrix = results.Matrix
		if !flags.shard.IsZero() { // the first shard answers for the claims that fail
			summary.Matrix.Claims = slices.DeleteFunc(summary.Matrix.Claims, func(c matrix.Claim) bool { return c.Status != matrix.Failed })
		}
	}
	if !flags.controls && len(summary.red) == 0 {
		if summary.Report, err = runner.Mutants(ctx); err != nil {
			return err
		}
	}
	if bar.stop(); ctx.Err() != nil {
		return ctx.Err()
	}
	summary.Error = nothingTried(summary, options, flags)
	if flags.suggest != "" && summary.Report != nil {
		if err := a.writeSuggestions(summary, a.abs(flags.suggest)); err != nil {
			summary.Error = err.Error()
		}
	}
	if flags.matrix != "" {
		if err := writeMatrix(summary.Matrix, p, a.abs(flags.matrix)); err != nil {
			summary.Error = err.Error()
		}
	}
	if err := a.publishMutations(p, summary, flags); err != nil {
		summary.Error = err.Error()
	}
	return a.reportMutations(summary, flags)
}

func minScoreFlag(cmd *cobra.Command, minScore *float64) {
	cmd.Flags().Float64Var(minScore, "min-score", 100, "pass if at least this `percentage` of the mutants is caught")
}

func checkMinScore(minScore float64) error {
	if minScore >= 0 && minScore <= 100 {
		return nil
	}
	return errors.New("--min-score is a percentage, from 0 to 100")
}

// nothingTried says why a run that broke nothing fails, or returns "".
func nothingTried(s *mutateSummary, options controls.Options, flags *mutateFlags) string {
	switch {
	case !flags.shard.Has(0):
		return "" // only the first shard is sure of a share
	case flags.controls && len(s.Controls) == 0:
		return noControls(options)
	case s.Report == nil, len(s.Controls)+len(s.Mutants) > 0, flags.base != "":
		return ""
	case options.Match != nil:
		return fmt.Sprintf("no control or mutant matches %q", options.Match)
	}
	return "there is nothing to mutate: no document there has a prompt, a question, a call or a condition"
}

func noControls(options controls.Options) string {
	switch {
	case options.Match != nil:
		return fmt.Sprintf("no control matches %q", options.Match)
	case options.File != nil:
		return "no control edits a document there"
	}
	return "there is no control to run; declare one under a claim in " + project.FileName
}

func writeMatrix(m *matrix.Matrix, p *project.Project, file string) error {
	dir := filepath.Dir(file)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	text := m.Markdown(func(name string) string {
		path := p.Tree.Path(name)
		if rel, err := filepath.Rel(dir, path); err == nil {
			path = rel
		}
		return filepath.ToSlash(path)
	})
	return atomicfile.Write(file, []byte(text), 0o666)
}
