package suite

import (
	"cmp"
	"context"
	"io/fs"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/workflow"
)

// Options say how to run tests. The zero value runs them all, in memory where
// they can be.
type Options struct {
	// FS, Loosened and Contracts are as in [workflow.Sources].
	FS        fs.FS
	Contracts *workflow.Contracts
	Loosened  *workflow.Loosening
	MaxSteps  int
	// Untouched, if set, holds the only commands that a unit may start for real.
	Untouched *scenario.Commands
	// Observe, if set, gives the observer for a unit's runs.
	Observe func(*Unit) workflow.Observer

	// Testscript has testscript drive every scenario in a real folder, and not only
	// those that need one. The steps and their verdicts are the same.
	Testscript bool
	// RealFilesAndTime lets documents of tests write real files and see the real time, as xmd does.
	RealFilesAndTime bool
	// Dir is the working directory of documents of tests; by default the root.
	Dir string
	// Environ is the environment of their commands.
	Environ []string
	// TempDir holds the working directories of scenarios; by default the system's.
	TempDir string

	// Match, if set, keeps the tests whose name or file it matches.
	Match *regexp.Regexp
	// Only, if set, keeps the units that it accepts: a shard, say. index is the
	// unit's place in [Suite.Units].
	Only func(index int, u *Unit) bool
	// Update rewrites each golden that is the only thing wrong with its scenario.
	Update bool
	// Progress, if set, hears of each unit that ends, one at a time.
	Progress func(done, total int)
}

// A Test is the verdict of a scenario, a <Test>, a sweep or an invariant.
type Test struct {
	Name   string
	Pos    source.Pos
	Status scenario.Status
	// Note says what a pass, a skip or an unknown means, where that is not plain.
	Note string
	// Bound is set for an invariant that passed only as far as that.
	Bound workflow.Bound
	// Checks has one check for a <Test>, with the test's name.
	Checks []scenario.Check
}

// Failures returns the checks that failed or errored.
func (t *Test) Failures() []scenario.Check { return (&scenario.Result{Checks: t.Checks}).Failures() }

// A Result is what running a unit showed.
type Result struct {
	Unit *Unit
	// Tests has one test, unless the unit is a document. A failure outside a
	// document's <Test> elements is a further test, named after the file.
	Tests []Test
	// Scenario is set for a scenario that ran.
	Scenario *scenario.Result
	// Outcome is set for a document, with what its commands printed.
	Outcome        *workflow.Outcome
	Stdout, Stderr string
	// Commands are those that its workflows started for real.
	Commands scenario.Commands
}

// Passed reports whether there are tests, and all held or failed as they are known to.
func (r *Result) Passed() bool {
	didNotPass := func(t Test) bool { return t.Status != scenario.Passed && t.Status != scenario.Reproduced }
	return len(r.Tests) > 0 && !slices.ContainsFunc(r.Tests, didNotPass)
}

// Checks returns the checks of all the unit's tests.
func (r *Result) Checks() []scenario.Check {
	if len(r.Tests) == 1 {
		return r.Tests[0].Checks
	}
	var checks []scenario.Check
	for _, t := range r.Tests {
		checks = append(checks, t.Checks...)
	}
	return checks
}

// Failures returns the checks that failed or errored.
func (r *Result) Failures() []scenario.Check {
	return (&scenario.Result{Checks: r.Checks()}).Failures()
}

// Check returns the worst of the checks with a name, or nil if there is none.
func (r *Result) Check(name string) *scenario.Check {
	return (&scenario.Result{Checks: r.Checks()}).Check(name)
}

// Outcomes returns how each of the unit's runs ended.
func (r *Result) Outcomes() []*workflow.Outcome {
	var all []*workflow.Outcome
	if r.Outcome != nil {
		all = append(all, r.Outcome)
	}
	if r.Scenario != nil {
		for i := range r.Scenario.Runs {
			all = append(all, &r.Scenario.Runs[i].Outcome)
		}
	}
	return all
}

// A Report is the results of a suite, in the order of its units.
type Report struct {
	Results []*Result
	Updated []string // the goldens that were written
}

// Of returns a unit's result, which has no tests if the unit did not run. For one
// <Test> it is that of the whole document.
func (r *Report) Of(u *Unit) *Result {
	found := lists.Find(r.Results, func(result *Result) bool { return result.Unit.Name == u.Name && result.Unit.File == u.File })
	return cmp.Or(found, &Result{Unit: u})
}

// Count returns the number of tests with a status.
func (r *Report) Count(status scenario.Status) (n int) {
	for _, result := range r.Results {
		n += lists.Count(result.Tests, func(t Test) bool { return t.Status == status })
	}
	return n
}

// Run runs the suite's units side by side. It fails only if the context ends.
func (s *Suite) Run(ctx context.Context, options Options) (*Report, error) {
	var units []*Unit
	for i, u := range s.Units {
		if u.Matches(options.Match) && (options.Only == nil || options.Only(i, u)) {
			units = append(units, u)
		}
	}
	report := &Report{Results: make([]*Result, len(units))}
	var mu sync.Mutex
	done := 0
	run := func(i int) {
		if ctx.Err() != nil {
			return
		}
		report.Results[i] = s.RunUnit(ctx, units[i], options)
		mu.Lock()
		defer mu.Unlock()
		if done++; options.Progress != nil {
			options.Progress(done, len(units))
		}
	}

	// Documents that use the disk share one working directory, so they take turns.
	inTurn := func(u *Unit) bool { return u.Kind == Document && (options.RealFilesAndTime || u.NeedsDisk()) }
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0) + 1)
	group.Go(func() error {
		for i, u := range units {
			if inTurn(u) {
				run(i)
			}
		}
		return nil
	})
	for i, u := range units {
		if !inTurn(u) {
			group.Go(func() error { run(i); return nil })
		}
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	report.Results = slices.DeleteFunc(report.Results, func(r *Result) bool { return len(r.Tests) == 0 })
	if options.Update {
		s.update(report)
	}
	return report, nil
}

// Matches reports whether a filter keeps any of the unit's tests. A nil one keeps all.
func (u *Unit) Matches(filter *regexp.Regexp) bool {
	switch {
	case filter == nil:
		return true
	case u.Kind == Orphan:
		return false
	case u.Kind == Invariant && filter.MatchString(strings.TrimPrefix(u.Name, u.Claim.ID+"/")):
		return true
	case u.Kind == Document:
		contents := u.contents()
		return filter.MatchString(u.File) || contents.ComputesTestNames || slices.ContainsFunc(contents.Tests, filter.MatchString)
	}
	return filter.MatchString(u.Name)
}

// RunUnit runs one unit. Of the options that choose tests it heeds only Match,
// among the tests of a document.
func (s *Suite) RunUnit(ctx context.Context, u *Unit, options Options) *Result {
	sources := s.Project.SourcesIn(u.Search)
	sources.FS, sources.Loosened, sources.Contracts = options.FS, options.Loosened, options.Contracts
	if sources.FS == nil {
		sources.FS = s.Project.Tree
	}
	var observer workflow.Observer
	if options.Observe != nil {
		observer = options.Observe(u)
	}
	switch {
	case u.err != nil:
		return u.verdict(Failure(scenario.CheckScript, source.Pos{}, scenario.Errored, u.err.Error()))
	case u.Kind == Orphan:
		return u.verdict(Failure(scenario.CheckGolden, source.Pos{File: u.File}, scenario.Failed,
			"no scenario uses this golden; delete it, or add a golden line to its scenario"))
	case u.Kind == Invariant:
		return &Result{Unit: u, Tests: []Test{u.Run(ctx)}}
	case u.Kind == Sweep:
		return u.verdict(s.sweep(sources.FS, u.Claim)...)
	case u.Kind == Document:
		return s.runDocument(ctx, u, sources, observer, options)
	}
	ran := u.Scenario.Run(ctx, scenario.Options{
		Language: s.Language, Sources: sources, Observer: observer, MaxSteps: options.MaxSteps, Untouched: options.Untouched,
		Testscript: options.Testscript, TempDir: options.TempDir, CheckNames: options.FS == nil,
		Locate: options.FS == nil,
	})
	result := u.verdict(ran.Checks...)
	result.Commands = ran.Commands
	result.Scenario, result.Tests[0].Status, result.Tests[0].Note = ran, ran.Status(), note(u.Scenario, ran)
	return result
}

// verdict returns the result of a unit that is one test.
func (u *Unit) verdict(checks ...scenario.Check) *Result {
	return &Result{Unit: u, Tests: []Test{newTest(u.Name, source.Pos{File: u.File}, checks...)}}
}

func newTest(name string, pos source.Pos, checks ...scenario.Check) Test {
	return Test{Name: name, Pos: pos, Status: (&scenario.Result{Checks: checks}).Status(), Checks: checks}
}

// Failure returns a check that did not pass, with its message.
func Failure(name string, pos source.Pos, status scenario.Status, message string) scenario.Check {
	return scenario.Check{Name: name, Pos: pos, Status: status, Explain: func() string { return message }}
}
