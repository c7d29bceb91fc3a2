// Package mutants runs a project's tests against generated faults, says honestly
// what became of each, and writes the scenarios that are missing.
package mutants

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rehearse/rehearse/internal/project/private"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/cover"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A Lab tries edits against a suite whose untouched results it knows.
type Lab struct {
	Suite *suite.Suite
	// Options are those of the baseline, less what watched it.
	Options  suite.Options
	Baseline *suite.Report
	Coverage cover.Recorder

	workers   int
	files     *private.Files // the project's root, for searches
	contracts workflow.Contracts
	tests     []*test                       // cheapest first
	commands  map[string]*scenario.Commands // of each test's file, in the baseline
	// disk is held while a document of tests uses the project's real folder.
	disk sync.Mutex
}

// A test is a unit that can catch a mutant.
type test struct {
	*suite.Result
	trail *cover.Trail
	steps int
	// steady reports whether a second untouched run starts the same real commands.
	steady func() bool
}

// NewLab runs a suite once, untouched. It fails only if the context ends. With no
// workers given, there is one for each processor.
func NewLab(ctx context.Context, s *suite.Suite, options suite.Options, workers int) (*Lab, error) {
	l := &Lab{Suite: s, Options: options, files: private.NewFiles(s.Project, s.Project.Root), workers: cmp.Or(max(workers, 0), runtime.GOMAXPROCS(0))}
	options.Observe, options.Contracts = l.Coverage.Observe, &l.contracts
	var err error
	if l.Baseline, err = s.Run(ctx, options); err != nil {
		return nil, err
	}
	l.commands = map[string]*scenario.Commands{}
	for _, result := range l.Baseline.Results {
		if result.Scenario != nil || result.Outcome != nil {
			t := &test{Result: result, trail: l.Coverage.Trail(result.Unit)}
			t.steady = sync.OnceValue(func() bool { return l.RunUnit(ctx, result.Unit, l.Options).Commands.Refused == nil })
			l.commands[result.Unit.File] = &result.Commands
			for _, outcome := range result.Outcomes() {
				t.steps += outcome.Steps
			}
			l.tests = append(l.tests, t)
		}
	}
	slices.SortStableFunc(l.tests, func(a, b *test) int {
		return cmp.Or(compareBools(a.Unit.NeedsDisk(), b.Unit.NeedsDisk()), cmp.Compare(a.steps, b.steps))
	})
	return l, nil
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// baselineFails reports whether some test fails with no edit at all.
func (l *Lab) baselineFails() bool { return l.Baseline.Count(scenario.Failed) > 0 }

// RunUnit runs one unit, which may start only the real commands that it did in the
// baseline. Any number of workers may call it at once.
func (l *Lab) RunUnit(ctx context.Context, u *suite.Unit, options suite.Options) *suite.Result {
	return l.runUnit(ctx, l.Suite, u, options)
}

func (l *Lab) runUnit(ctx context.Context, s *suite.Suite, u *suite.Unit, options suite.Options) *suite.Result {
	options.Untouched = cmp.Or(l.commands[u.File], new(scenario.Commands))
	if u.Kind == suite.Document && u.NeedsDisk() {
		l.disk.Lock()
		defer l.disk.Unlock()
	}
	return s.RunUnit(ctx, u, options)
}

// Each calls do for every index below n, side by side. It fails if the context
// ends, since what do found out is then not to be trusted. progress may be nil.
func (l *Lab) Each(ctx context.Context, n int, progress func(done, total int), do func(i int)) error {
	var workers sync.WaitGroup
	var started atomic.Int64
	var mu sync.Mutex
	done := 0
	// A worker keeps its goroutine, whose stack has then grown already.
	for range min(n, l.workers) {
		workers.Go(func() {
			for i := int(started.Add(1)); i <= n && ctx.Err() == nil; i = int(started.Add(1)) {
				do(i - 1)
				mu.Lock()
				if done++; progress != nil {
					progress(done, n)
				}
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	return ctx.Err()
}
