package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/internal/base/shard"
	"github.com/rehearse/rehearse/internal/evidence/testrun"
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/scenario/cover"
	"github.com/rehearse/rehearse/internal/scenario/suite"
)

type testFlags struct {
	run                        string
	patterns, components       []string
	update, verbose, raw, json bool
	cover, testscript, repair  bool
	shard                      shard.Shard
	ci                         ciFlags
}

func (a *app) testCommand() *cobra.Command {
	var flags testFlags
	cmd := &cobra.Command{
		Use:   "test [PATH...]",
		Short: "Run scenarios, *.test.md suites, sweeps and invariants",
		Long: `Run scenarios (*.txtar), XMD suites (*.test.md) and the sweeps and invariants of claims.

A project's root stands for all of its tests, and any other folder for the
scenarios and suites under it. For suites this command stands in for "xmd test".`,
		Example: `  rehearse test
  rehearse test --run exhaustion -v
  rehearse test --update testdata/scripts/revision.txtar`,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.publishIfCutShort("test", &flags.ci, a.test(cmd.Context(), a.expand(args), &flags))
		},
	}
	set := cmd.Flags()
	set.StringVar(&flags.run, "run", "", "run only the tests whose name matches this `regexp`")
	set.BoolVar(&flags.update, "update", false, "write the goldens of scenarios whose other checks pass")
	set.BoolVar(&flags.repair, "repair", false, "bring the responses, turns and goldens of scenarios up to date with an edited workflow")
	set.BoolVar(&flags.cover, "cover", false, "list the branches, loop exits, prompts and questions that no test reaches")
	set.BoolVar(&flags.testscript, "on-disk", false, "run every scenario in a real folder, as harness.Run does, and not only those that need one")
	set.BoolVarP(&flags.verbose, "verbose", "v", false, "print each scenario's trace")
	set.StringArrayVar(&flags.patterns, "pattern", nil, "in a folder, run the files that match this `glob` (repeatable)")
	componentDirFlag(cmd, &flags.components)
	set.BoolVar(&flags.raw, "raw", false, "keep the white space of a suite's output on a terminal")
	set.Bool("no-secret-detection", false, "accepted for xmd's sake")
	_ = set.MarkHidden("no-secret-detection") // it exists
	shardFlag(cmd, &flags.shard)
	flags.ci.declare(cmd)
	jsonFlag(cmd, &flags.json)
	cmd.MarkFlagsMutuallyExclusive("cover", "shard")
	cmd.MarkFlagsMutuallyExclusive("repair", "shard")
	cmd.SetFlagErrorFunc(explainTestFlag)
	return cmd
}

// explainTestFlag says, as xmd does, why a flag of its run command is refused.
func explainTestFlag(_ *cobra.Command, err error) error {
	flag, unknown := strings.CutPrefix(err.Error(), "unknown flag: --")
	switch {
	case unknown && strings.HasPrefix(flag, "props"):
		return fmt.Errorf("%w; document properties are exclusive to the run command", err)
	case unknown && slices.Contains([]string{"default-agent", "agent-provider", "approve-all", "approve-reads", "deny-all", "timeout"}, flag):
		return fmt.Errorf("%w; agent options are exclusive to the run command", err)
	case err.Error() == "flag needs an argument: --pattern":
		return errPatternValue
	}
	return err
}

var errPatternValue = errors.New("--pattern requires a value; write --pattern=GLOB for one that starts with a dash")

func (a *app) test(ctx context.Context, paths []string, flags *testFlags) (err error) {
	run := &testrun.Run{Shard: flags.shard, Options: suite.Options{
		Testscript: flags.testscript, RealFilesAndTime: true, Dir: a.env.Dir, Environ: a.env.Environ, Update: flags.update,
	}}
	if flags.run != "" {
		if run.Options.Match, err = regexp.Compile(flags.run); err != nil {
			return usagef("--run: %w", err)
		}
	}
	if err := a.addTests(run, paths, flags); err != nil {
		return usage(err)
	}
	var recorder cover.Recorder
	if flags.cover {
		run.Options.Observe = recorder.Observe
	}
	bar := a.startProgress("testing", 0)
	run.Options.Progress = bar.set
	if flags.repair {
		err = run.Repair(ctx)
	}
	if err == nil {
		err = run.Execute(ctx)
	}
	if bar.stop(); err != nil {
		return err
	}
	summary := &testSummary{Summary: run.Summary()}
	if flags.cover {
		if summary.Cover, err = measureCoverage(run.Groups, &recorder); err != nil {
			return err
		}
	}
	return a.reportTests(summary, run.Groups, flags)
}

func (a *app) addTests(run *testrun.Run, paths []string, flags *testFlags) error {
	for _, pattern := range flags.patterns {
		if pattern == "" {
			return errors.New("--pattern requires a glob; an empty one matches nothing")
		}
		if strings.HasPrefix(pattern, "--") {
			return errPatternValue
		}
	}
	finder, err := a.finder(flags.components)
	if err != nil {
		return err
	}
	target := suite.Target{Patterns: flags.patterns, Finder: finder}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	language := lang.New()
	for _, path := range paths {
		target.Path = a.abs(path)
		if _, err := os.Stat(target.Path); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: no such file or folder", path)
		}
		if len(flags.patterns) > 0 && !target.IsFolder() {
			return fmt.Errorf("--pattern searches a folder, and %s is a single document", path)
		}
		if err := run.Add(path, target, language); err != nil {
			return err
		}
	}
	return nil
}
