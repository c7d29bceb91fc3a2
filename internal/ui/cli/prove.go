package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/since"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/proof"
	"github.com/rehearse/rehearse/internal/ui/report"
)

type proveFlags struct {
	proof.Options
	base string
	json bool
	ci   ciFlags
}

func (a *app) proveCommand() *cobra.Command {
	var flags proveFlags
	cmd := &cobra.Command{
		Use:   "prove [DIR]",
		Short: "Run all the evidence in an isolated copy, and leave a receipt and a report",
		Long: `Run all the evidence in an isolated copy, and leave a receipt and a report.

The project's documents, scenarios, goldens and declared fixtures are copied to a
fresh folder under .local/workflow-tests. Lint, tests, sweeps, controls, invariants
and mutants run there, with no model call. Only a program's build gets your
variables, less secrets. The folder keeps report.html, and receipt.json for "rehearse verify".`,
		Example: `  rehearse prove
  rehearse prove --base origin/main --summary summary.md
  rehearse prove --shard 2/4`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.prove(cmd.Context(), append(args, ".")[0], &flags)
		},
	}
	cmd.Flags().StringVar(&flags.base, "base", "", "lead with what has changed since this git `revision`")
	minScoreFlag(cmd, &flags.MinScore)
	shardFlag(cmd, &flags.Shard)
	flags.ci.declare(cmd)
	flags.ci.declareStryker(cmd)
	jsonFlag(cmd, &flags.json)
	return cmd
}

func (a *app) prove(ctx context.Context, dir string, flags *proveFlags) error {
	var result *proof.Proof
	p, err := a.prepareProof(ctx, dir, flags)
	if err == nil {
		result, err = a.runProof(ctx, p, flags.Options, flags.json)
	}
	if err != nil {
		return a.publishIfCutShort("prove", &flags.ci, err)
	}
	if flags.json {
		err = a.printJSON(result.Locate())
	} else {
		a.printProof(result)
	}
	return cmp.Or(err, a.publishProof(result, p.Root, &flags.ci), ctx.Err(), statusError(result.Status))
}

// prepareProof opens the project, and completes the options from the flags.
func (a *app) prepareProof(ctx context.Context, dir string, flags *proveFlags) (*project.Project, error) {
	p, err := project.Find(a.abs(dir))
	if err = cmp.Or(checkMinScore(flags.MinScore), err); err != nil {
		return nil, usage(err)
	}
	if flags.base != "" {
		if flags.Base, err = since.Read(ctx, p, flags.base, a.env.Environ); err != nil {
			return nil, usagef("--base: %w", err)
		}
	}
	return p, nil
}

// runProof proves a project and writes its report.
func (a *app) runProof(ctx context.Context, p *project.Project, options proof.Options, quiet bool) (*proof.Proof, error) {
	var bar *progress
	current := ""
	options.Environ = a.env.Environ
	options.Began = func(folder string) {
		if !quiet {
			fmt.Fprintln(a.stderr, "proving in", a.rel(folder))
		}
	}
	options.Progress = func(stage string, done, total int) {
		if stage != current {
			bar.stop()
			current, bar = stage, a.startProgress(stage, total)
		}
		bar.set(done, total)
	}
	options.Language = lang.New()
	result, err := proof.Prove(ctx, p, options)
	if bar.stop(); err != nil {
		return nil, err
	}
	return result, report.Write(result)
}

// printProof prints what has changed, what needs attention, and then a summary of ten lines at most.
func (a *app) printProof(p *proof.Proof) {
	if p.Base != nil {
		a.printDiff(&p.Base.Diff)
		fmt.Fprintln(a.stdout)
	}
	a.printAttention(p)
	for _, line := range p.Summary() {
		a.stdout.paint(stateColour(line.State), fmt.Sprintf("%-11s", line.Label))
		fmt.Fprintln(a.stdout, line)
	}
	fmt.Fprintf(a.stdout, "%-11s%s\n", "untested", untested(p.UntestedBoundaries))
	fmt.Fprintf(a.stdout, "%-11s%s\n", "report", a.rel(p.Path(proof.ReportFile)))
	fmt.Fprintf(a.stdout, "%-11s%s\n", "receipt", a.rel(p.Path(receipt.FileName)))
	shade := red
	switch {
	case p.Status == receipt.Passed && len(p.Caveats()) == 0:
		shade = green
	case p.Status != receipt.Failed:
		shade = yellow
	}
	a.stdout.paint(shade, fmt.Sprintf("%s (%s, %s).\n", p.Headline(), words.Count(len(p.SourceHashes), "input"), words.Count(p.ModelCalls, "model call")))
}

// untested names the first few boundaries by their opening words.
func untested(boundaries []string) string {
	const shown = 2
	var heads []string
	for _, boundary := range boundaries[:min(len(boundaries), shown)] {
		head, _, _ := strings.Cut(boundary, ": ")
		heads = append(heads, source.Printable(words.Excerpt(head, 50)))
	}
	if more := len(boundaries) - shown; more > 0 {
		heads = append(heads, fmt.Sprintf("%d more in the report", more))
	}
	return cmp.Or(strings.Join(heads, "; "), "everything")
}

func (a *app) printAttention(p *proof.Proof) {
	const shown = 10 // items of each group, and lines of each but its first
	items, seen := verdict.Attention(p.Items()), map[verdict.Group]int{}
	lines := len(items) + len(p.SkippedInputs)
	for _, skip := range p.SkippedInputs {
		a.stdout.paint(yellow, "skip  ")
		fmt.Fprintf(a.stdout, "%s: %s, so not copied; name it under fixtures if a test needs it\n", source.Printable(skip.Path), skip.Reason)
	}
	hidden, advised := 0, map[string]bool{"": true}
	for _, item := range items {
		if seen[item.Group]++; seen[item.Group] > shown {
			hidden++
			continue
		}
		if lines := strings.Split(item.Detail, "\n"); len(lines) > shown+1 && seen[item.Group] > 1 {
			item.Detail = strings.Join(lines[:shown], "\n") + "\n... (the rest is in the report)"
		}
		a.printItem(item)
		if !advised[item.Next] {
			advised[item.Next] = true
			a.printIndented(item.Next)
		}
	}
	if hidden > 0 {
		fmt.Fprintf(a.stdout, "... and %d more in the report\n", hidden)
	}
	for _, line := range a.counterexamples(p) {
		fmt.Fprintln(a.stdout, line)
		lines++
	}
	if lines > 0 {
		fmt.Fprintln(a.stdout)
	}
}

func (a *app) printItem(item verdict.Item) {
	a.stdout.paint(stateColour(item.State), fmt.Sprintf("%-6s", item.State))
	fmt.Fprintln(a.stdout, source.Printable(item.Title()+": "+item.Result))
	if item.Detail != "" {
		a.printIndented(item.Detail)
	}
}

// counterexamples says where each one is.
func (a *app) counterexamples(p *proof.Proof) (lines []string) {
	for _, s := range p.Searches {
		for _, i := range s.Invariants {
			if i.Scenario != "" {
				lines = append(lines, fmt.Sprintf("The counterexample to %s is %s.", i.Name, a.rel(p.Path(i.Scenario))))
			}
		}
	}
	return lines
}

func stateColour(state verdict.State) colour {
	switch state {
	case verdict.Passed:
		return green
	case verdict.Failed:
		return red
	case verdict.Unscored:
		return dim
	}
	return yellow
}
