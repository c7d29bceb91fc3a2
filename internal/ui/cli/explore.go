package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/base/atomicfile"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/invariants"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/internal/workflow/check"
	"github.com/rehearse/rehearse/internal/workflow/props"
)

type exploreFlags struct {
	invariants, components []string
	out, classes           string
	props, files           string
	options                explore.Options
	asJSON                 bool
	given                  func(flag string) bool
}

func (a *app) exploreCommand() *cobra.Command {
	var flags exploreFlags
	cmd := &cobra.Command{
		Use:   "explore DOC [name=value...]",
		Short: "Search every path of a workflow, and write each violation as a scenario",
		Long: `Search every path of a workflow, and write each violation as a scenario.

Replies, answers, command results and any props left out are unknown values to
the search. It checks the invariants given here, those that the project's
claims make of DOC, and the authority rule. It calls no model, runs no command
and writes no file of the workspace.

A program is run again for each path, with the fewest changed responses first,
up to the bound in its file. Its best verdict is bounded, never holds.`,
		Example: `  rehearse explore Planning.md --classes valid
  rehearse explore start.md request='Add a cache' --out testdata/scripts \
      --invariant '!entered("Implementation") || said("codex/planner").passed'
  rehearse explore tidy.program.yaml --invariant "command?.name !== 'rm' || answer === 'yes'"`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			flags.given = cmd.Flags().Changed
			return a.explore(cmd.Context(), &flags, args)
		},
	}
	set := cmd.Flags()
	set.StringArrayVar(&flags.invariants, "invariant", nil, "an `expression` that must hold before every effect and at the end (repeatable)")
	set.StringVar(&flags.out, "out", "", "write counterexamples to this `folder` (default .local/counterexamples in the project)")
	set.StringVar(&flags.classes, "classes", string(sample.All), "the responses to try: valid, repair or all")
	set.StringVar(&flags.props, "props", "", "a JSON `file` of props")
	set.StringVar(&flags.files, "files", "", "the working `folder` (default: the files of a scenario that runs DOC, else this folder; for a program, else none)")
	componentDirFlag(cmd, &flags.components)
	set.BoolVar(&flags.options.NoMerge, "no-merge", false, "follow every path to its end, without merging equal states")
	set.IntVar(&flags.options.Budget.Transitions, "budget", explore.DefaultTransitions, fmt.Sprintf("give up after trying this many responses; for a program, this many runs, and %d by default", explore.DefaultRuns))
	set.DurationVar(&flags.options.Budget.Time, "timeout", time.Minute, "give up after this long; 0 for no limit, which is a program's default")
	set.Var(&flags.options.Shard, "shard", "make only this share of a program's runs, such as 2/4")
	jsonFlag(cmd, &flags.asJSON)
	completeChoices(cmd, "classes", "valid", "repair", "all")
	return cmd
}

func (a *app) explore(ctx context.Context, flags *exploreFlags, args []string) error {
	flags.options.Classes = sample.Level(flags.classes)
	if !slices.Contains([]sample.Level{sample.Valid, sample.Repair, sample.All}, flags.options.Classes) {
		return usagef("--classes must be valid, repair or all, not %q", flags.classes)
	}
	if flags.options.Budget.Transitions < 1 || flags.options.Budget.Time < 0 {
		return usagef("--budget and --timeout must be positive")
	}
	p, name, err := a.document(args[0], flags.components...)
	if err != nil {
		return err
	}
	unit, err := flags.suit(name)
	if err != nil {
		return err
	}
	searcher := &invariants.Searcher{Project: p, Language: lang.New(), Sources: p.SourcesOf(name), Options: flags.options}
	asked, err := a.jobOfFlags(searcher, name, flags, args[1:])
	if err != nil {
		return err
	}
	jobs, err := invariants.WithClaims(p, asked)
	if err != nil {
		return usage(err)
	}
	bar := a.startProgress(unit, 0)
	defer bar.stop()
	if searcher.Options.Progress = bar.set; bar == nil && unit == "runs" {
		searcher.Options.Progress = a.logRuns()
	}
	report := &exploreReport{classes: flags.classes, files: map[string]string{}}
	for _, job := range jobs {
		finding, err := searcher.Search(ctx, job)
		search := verdict.SearchOf(p, job, finding, err)
		if search.Error != "" {
			return cmp.Or(err, errors.New(search.Error))
		}
		report.Exploration = append(report.Exploration, search)
	}
	bar.stop()
	written := a.writeCounterexamples(report, p, flags.out)
	if flags.asJSON {
		err = a.printJSON(report.json())
	} else {
		a.printExploration(report)
	}
	return cmp.Or(written, err, statusError(report.Status()))
}

// logRuns reports progress where there can be no bar, since a program's search may take
// so long that CI would take it for dead.
func (a *app) logRuns() func(done, total int) {
	const every = 15 * time.Second
	last := time.Now()
	return func(done, total int) {
		if time.Since(last) >= every {
			last = time.Now()
			fmt.Fprintf(a.stderr, "%s made, about %d left\n", words.Count(done, "run"), total-done)
		}
	}
}

// suit fits the options to the kind of search that a document gets, and names what that counts.
func (flags *exploreFlags) suit(document string) (unit string, err error) {
	if workflow.FormatOf(document) != workflow.Program {
		if flags.given("shard") {
			return "", usagef("--shard divides the runs of a program; the search of %s is not divided", document)
		}
		return "states", nil
	}
	for _, flag := range []string{"classes", "no-merge"} {
		if flags.given(flag) {
			return "", usagef("--%s is not for programs; set bound in %s", flag, document)
		}
	}
	if budget := &flags.options.Budget; flags.given("budget") {
		budget.Runs = budget.Transitions
	}
	if !flags.given("timeout") {
		flags.options.Budget.Time = 0
	}
	return "runs", nil
}

// jobOfFlags returns the search that the command line asks for.
func (a *app) jobOfFlags(s *invariants.Searcher, name string, flags *exploreFlags, propWords []string) (*invariants.Job, error) {
	w, err := s.Language.Load(s.Sources, name)
	if err != nil {
		return nil, err
	}
	job := &invariants.Job{Document: name, Dir: a.abs(flags.files), DirAsked: flags.files != ""}
	if flags.files == "" {
		job.Fixture = invariants.Fixtures(s.Project)[name]
	} else if !isFolder(a.abs(flags.files)) {
		return nil, usagef("--files must name a folder, and %s is none", flags.files)
	}
	given := props.Given{Env: a.env.Environ, Words: propWords}
	if given.Object, err = props.Read(a.env.Dir, flags.props); err != nil {
		return nil, usage(err)
	}
	if job.Props, err = props.Merge(w.Props(), given); err != nil {
		return nil, usage(err)
	}
	for i, text := range flags.invariants {
		label := fmt.Sprintf("invariant-%d", i+1)
		check, err := check.Invariant(text, source.Pos{File: label})
		if err != nil {
			return nil, usage(err)
		}
		job.Invariants = append(job.Invariants, explore.Invariant{Name: label, Check: check})
	}
	return job, nil
}

// writeCounterexamples saves each violation's scenario, and notes where.
func (a *app) writeCounterexamples(report *exploreReport, p *project.Project, out string) error {
	dir := filepath.Join(p.Root, ".local", "counterexamples")
	if out != "" {
		dir = a.abs(out)
	}
	for _, v := range report.Verdicts() {
		text := v.Finding.Scenarios[v.Name]
		if text == nil {
			continue
		}
		path, err := a.saveScenario(dir, "breaks-"+words.Slug(v.Name), text)
		if err != nil {
			return fmt.Errorf("cannot write a counterexample: %w; name another folder with --out", err)
		}
		report.files[v.Name] = path
	}
	return nil
}

// saveScenario writes a scenario under a name that is free, and returns its path as the user would type it.
func (a *app) saveScenario(dir, stem string, text []byte) (string, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	path, err := atomicfile.CreateFree(filepath.Join(dir, stem), project.ScenarioSuffix, text, 0o666)
	return a.rel(path), err
}
