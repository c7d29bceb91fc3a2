package suite

import (
	"cmp"
	"context"
	"errors"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// NoTests is the failure of a document that holds no <Test>, in xmd's words.
const NoTests = "no tests were discovered"

// inspect adds up the contents of a document of tests and of its components.
func (s *Suite) inspect(u *Unit) (all workflow.Contents) {
	documents := []string{u.File}
	if w, err := s.Language.Load(s.Project.SourcesIn(u.Search), u.File); err == nil {
		documents = w.Documents()
	}
	for _, name := range documents {
		c, err := s.Language.Inspect(s.Project.Tree, name)
		all.Tests, all.TestsAsText = append(all.Tests, c.Tests...), append(all.TestsAsText, c.TestsAsText...)
		all.ComputesTestNames = all.ComputesTestNames || c.ComputesTestNames || err != nil
		all.RunsCommands = all.RunsCommands || c.RunsCommands
	}
	return all
}

func (s *Suite) runDocument(ctx context.Context, u *Unit, sources workflow.Sources, observer workflow.Observer, options Options) *Result {
	w, err := s.Language.Load(sources, u.File)
	if err = cmp.Or(err, u.testsAsText()); err != nil {
		return u.documentResult(workflow.Unloaded(err), false)
	}
	dir := cmp.Or(options.Dir, s.Project.Root)
	commands := scenario.NewCommands(options.Untouched)
	shell := commands.Guard(providers.LocalShell{Dir: dir, Env: options.Environ}, "", "")
	host := providers.Host{Files: providers.DiskFiles{Dir: dir, Temp: options.TempDir}, Shell: shell}
	if !options.RealFilesAndTime && !u.NeedsDisk() && !w.Needs().Folder {
		host = providers.Host{Files: providers.NewMemoryFiles(dir, host.Files)}
	}
	var stdout, stderr scenario.Capture
	input := workflow.Input{
		Seam: &providers.Recorder{Host: host}, MaxSteps: options.MaxSteps, RealTime: options.RealFilesAndTime,
		FollowSources: host.Shell != nil, Testing: true, Observer: observer, Stdout: &stdout, Stderr: &stderr,
	}
	filtered := options.Match != nil && !options.Match.MatchString(u.File)
	switch {
	case u.Test != "":
		input.RunTest = func(name string) bool { return name == u.Test }
	case filtered:
		input.RunTest = options.Match.MatchString
	}
	result := u.documentResult(w.Run(ctx, input), filtered)
	result.Stdout, result.Stderr, result.Commands = stdout.String(), stderr.String(), commands
	return result
}

// testsAsText returns an error at the first test or assertion that would not
// run, which lists the others too. The rest of the document would pass without them.
func (u *Unit) testsAsText() error {
	faults := u.contents().TestsAsText
	if len(faults) == 0 {
		return nil
	}
	all := *faults[0]
	for _, fault := range faults[1:] {
		all.Msg += "\n" + fault.Error()
	}
	return &all
}

func (u *Unit) documentResult(outcome workflow.Outcome, filtered bool) *Result {
	// The tests may have passed only for lack of what the failed step was to give.
	if outcome.Failure == nil && len(outcome.Tests) > 0 && len(outcome.Printed) > 0 {
		printed := *outcome.Printed[0]
		printed.Message = "an error was printed: " + printed.Message + "\nIf it is meant, put it inside <PrintErrors>."
		outcome.Failure = &printed
	}
	result := &Result{Unit: u, Outcome: &outcome}
	for _, t := range outcome.Tests {
		name := cmp.Or(t.Name, "test at "+t.Pos.String())
		result.Tests = append(result.Tests, newTest(name, t.Pos, checkOf(name, t.Pos, t.Failure)))
	}
	whole := source.Pos{File: u.File}
	switch {
	case outcome.Failure != nil:
		check := scenario.CheckRun
		if halt := outcome.Failure.Halt; halt != nil && errors.Is(halt, providers.ErrScript) {
			check = scenario.CheckScript
		}
		result.Tests = append(result.Tests, newTest(u.File, whole, checkOf(check, whole, outcome.Failure)))
	case len(outcome.Tests) == 0 && !filtered:
		result.Tests = append(result.Tests, newTest(u.File, whole, Failure(scenario.CheckRun, whole, scenario.Errored, NoTests)))
	}
	return result
}

// Untested reports whether the unit is a document that ran well and held no
// test. It fails, though no test did.
func (r *Result) Untested() bool {
	return r.Outcome != nil && r.Outcome.Failure == nil && len(r.Outcome.Tests) == 0
}

func checkOf(name string, pos source.Pos, f *workflow.Failure) scenario.Check {
	if f == nil {
		return scenario.Check{Name: name, Pos: pos, Status: scenario.Passed}
	}
	status := scenario.Failed
	if f.Cause == workflow.Broken {
		status = scenario.Errored
	}
	return Failure(name, cmp.Or(f.Pos, pos), status, f.Message)
}
