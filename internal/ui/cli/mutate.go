package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/base/atomicfile"
	"github.com/rehearse/rehearse/internal/base/shard"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/evidence/matrix"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/ui/ci"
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
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.publishIfCutShort("mutate", &flags.ci, a.mutate(cmd.Context(), a.expand(args), &flags))
		},
	}
	set := cmd.Flags()
	set.BoolVar(&flags.controls, "controls", false, "run the declared controls alone")
	set.StringVar(&flags.run, "run", "", "run only the controls whose name or claim, and the mutants whose place or operator, matches this `regexp`")
	set.BoolVar(&flags.list, "list", false, "print the mutants as diffs, and try none")
	set.StringVar(&flags.suggest, "suggest", "", "write scenarios that catch the missed mutants to this `folder`")
	minScoreFlag(cmd, &flags.minScore)
	set.StringVar(&flags.base, "base", "", "mutate only the elements and steps changed since this git `revision`")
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
	results, err := verdict.Mutate(ctx, runner, verdict.MutateOptions{ControlsOnly: flags.controls, MinScore: flags.minScore, Shard: flags.shard})
	if bar.stop(); err != nil {
		return err
	}
	summary := newMutateSummary(results, runner.Baseline())
	summary.scripts = a.rel(p.Tree.Path(p.Scripts))
	if flags.suggest != "" && results.Mutation != nil {
		results.AddError(a.writeSuggestions(summary, a.abs(flags.suggest)))
	}
	if flags.matrix != "" {
		results.AddError(writeMatrix(results.Matrix, p, a.abs(flags.matrix)))
	}
	page := ci.NewPage("mutate", flags.shard, results.Items(), results.Summary())
	results.AddError(a.publish(&flags.ci, publication{Page: page, root: p.Root, documents: p, mutation: results.Mutation}))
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

func writeMatrix(m *matrix.Matrix, p *project.Project, file string) error {
	dir := filepath.Dir(file)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	here := source.NewTree(dir)
	text := m.Markdown(func(name string) string { return here.Name(p.Tree.Path(name)) })
	return atomicfile.Write(file, []byte(text), 0o666)
}
