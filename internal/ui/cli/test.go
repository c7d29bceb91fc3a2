package cli

import (
	"cmp"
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
	"github.com/rehearse/rehearse/internal/lang"
	"github.com/rehearse/rehearse/internal/scenario/cover"
	"github.com/rehearse/rehearse/internal/scenario/suite"
)

type testFlags struct {
	run                        string
	patterns, components       []string
	update, verbose, raw, json bool
	cover, testscript          bool
	shard                      shard.Shard
	match                      *regexp.Regexp
	ci                         ciFlags
}

// A testGroup is the tests at one path of the command line.
type testGroup struct {
	typed  string
	target suite.Target
	suite  *suite.Suite
	report *suite.Report
}

func (a *app) testCommand() *cobra.Command {
	var flags testFlags
	cmd := &cobra.Command{
		Use:   "test [PATH...]",
		Short: "Run scenarios, *.test.md suites and sweeps",
		Long: `Run scenarios (*.txtar), XMD suites (*.test.md) and the sweeps of claims.

A project's root stands for all of its tests, and any other folder for those
under it. For suites this command stands in for "xmd test".`,
		Example: `  rehearse test
  rehearse test --run exhaustion -v
  rehearse test --update testdata/scripts/revision.txtar`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.test(cmd.Context(), a.expand(args), &flags) },
	}
	set := cmd.Flags()
	set.StringVar(&flags.run, "run", "", "run only the tests whose name matches this `regexp`")
	set.BoolVar(&flags.update, "update", false, "write the goldens of scenarios whose other checks pass")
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
	options := suite.Options{Testscript: flags.testscript, RealFilesAndTime: true, Dir: a.env.Dir, Environ: a.env.Environ, Update: flags.update}
	if flags.run != "" {
		if options.Match, err = regexp.Compile(flags.run); err != nil {
			return usagef("--run: %w", err)
		}
		flags.match = options.Match
	}
	groups, err := a.findTests(paths, flags)
	if err != nil {
		return usage(err)
	}
	var recorder cover.Recorder
	if flags.cover {
		options.Observe = recorder.Observe
	}
	earlier := 0 // the units of the paths before
	options.Only = func(index int, _ *suite.Unit) bool { return flags.shard.Has(earlier + index) }
	for _, g := range groups {
		bar := a.startProgress("testing", len(g.suite.Units))
		options.Progress = bar.set
		g.report, err = g.suite.Run(ctx, options)
		if bar.stop(); err != nil {
			return err
		}
		earlier += len(g.suite.Units)
	}
	summary := summarize(groups)
	if flags.cover {
		if summary.Cover, err = measureCoverage(groups, &recorder); err != nil {
			return err
		}
	}
	return a.reportTests(summary, groups, flags)
}

func (a *app) findTests(paths []string, flags *testFlags) ([]*testGroup, error) {
	for _, pattern := range flags.patterns {
		if pattern == "" {
			return nil, errors.New("--pattern requires a glob; an empty one matches nothing")
		}
		if strings.HasPrefix(pattern, "--") {
			return nil, errPatternValue
		}
	}
	finder, err := a.finder(flags.components)
	if err != nil {
		return nil, err
	}
	target := suite.Target{Patterns: flags.patterns, Finder: finder}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	var groups []*testGroup
	lang, seen := lang.New(), map[string]bool{}
	for _, path := range paths {
		target.Path = a.abs(path)
		if _, err := os.Stat(target.Path); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s: no such file or folder", path)
		}
		if len(flags.patterns) > 0 && !target.IsFolder() {
			return nil, fmt.Errorf("--pattern searches a folder, and %s is a single document", path)
		}
		s, err := suite.Discover(target, lang)
		if err != nil {
			return nil, err
		}
		found := len(s.Units)
		s.Units = slices.DeleteFunc(s.Units, func(u *suite.Unit) bool {
			key := s.Project.Tree.Path(u.File) + "\x00" + u.Name
			twice := seen[key]
			seen[key] = true
			return twice
		})
		if found == 0 || len(s.Units) > 0 {
			groups = append(groups, &testGroup{typed: path, target: target, suite: s})
		}
	}
	return groups, nil
}

// emptiness says why a run that tested nothing fails, or returns "".
func emptiness(groups []*testGroup, flags *testFlags, decided int) string {
	for _, g := range groups {
		if len(g.suite.Units) > 0 {
			continue
		}
		if len(flags.patterns) > 0 {
			return fmt.Sprintf("no documents matched %s in %s", strings.Join(flags.patterns, ", "), g.typed)
		}
		return fmt.Sprintf("no documents matched **/*.test.md in %s, and it has no scenario; \"rehearse init DOC\" writes some", g.typed)
	}
	switch ran := slices.ContainsFunc(groups, func(g *testGroup) bool { return len(g.report.Results) > 0 }); {
	case decided > 0, !ran && !flags.shard.IsZero() && matches(groups, flags.match):
		return "" // a small suite may leave a shard nothing
	case ran:
		return "every test was skipped, so nothing is shown"
	}
	return fmt.Sprintf("no test matches %q", cmp.Or(flags.run, "."))
}

// matches reports whether a filter keeps any test, in whichever shard.
func matches(groups []*testGroup, filter *regexp.Regexp) bool {
	return slices.ContainsFunc(groups, func(g *testGroup) bool {
		return slices.ContainsFunc(g.suite.Units, func(u *suite.Unit) bool { return u.Matches(filter) })
	})
}
