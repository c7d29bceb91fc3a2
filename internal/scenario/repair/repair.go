// Package repair brings scenarios up to date with an edited workflow.
//
// It knows a workflow only by running it. A scenario's script and golden tell
// which path it took before. Each attempt runs the scenario again and gives every
// request an old response or a made-up one, and the attempt that stays closest to
// the old path is written into the script. Only responses, turns and goldens ever
// change, and only in a scenario that then passes.
package repair

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/rehearse/rehearse/internal/base/atomicfile"
	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/providers"
	"github.com/rehearse/rehearse/trace"
)

// An Outcome is what became of a scenario that was out of date.
type Outcome struct {
	Name, File string
	// Actions says what was done, and Written lists the files that changed.
	Actions, Written []string
	// Reasons are set instead if it was left as it is. They are the checks that would
	// still fail, with their places in the saved file.
	Reasons []scenario.Check
}

// Suite repairs those of a suite's scenarios that the options select. It writes
// all the files or none. The suite goes on seeing the old ones.
func Suite(ctx context.Context, s *suite.Suite, options suite.Options) ([]Outcome, error) {
	options.Update, options.Observe = false, nil
	options.Only = func(_ int, u *suite.Unit) bool { return u.Scenario != nil }
	report, err := s.Run(ctx, options)
	if err != nil {
		return nil, err
	}
	var jobs []*job
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, r := range report.Results {
		if !outOfDate(r.Scenario) {
			continue
		}
		j := &job{suite: s, unit: r.Unit, settings: options, scenario: r.Unit.Scenario, Outcome: Outcome{Name: r.Unit.Name, File: r.Unit.File}}
		jobs = append(jobs, j)
		group.Go(func() error {
			saved, err := s.Project.Tree.ReadFile(j.File)
			if j.saved = string(saved); err == nil {
				j.do(ctx, r.Scenario)
			}
			return err
		})
	}
	if err := errors.Join(group.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	refuseSharedGoldens(s, jobs)
	if err := save(s, jobs); err != nil {
		return nil, err
	}
	outcomes := lists.Map(jobs, func(j *job) Outcome { return j.Outcome })
	return lists.Filter(outcomes, func(o Outcome) bool { return len(o.Written)+len(o.Reasons) > 0 }), nil
}

// outOfDate reports whether a scenario fails, or has an open run that the script
// stopped. That one passes, but may no longer get as far as it did.
func outOfDate(r *scenario.Result) bool {
	return r.Status() == scenario.Failed || r.Passed() && slices.ContainsFunc(r.Runs, func(run scenario.Run) bool {
		return run.Outcome.Failure != nil && errors.Is(run.Outcome.Failure, providers.ErrScript)
	})
}

// stale lists the goldens that a job would write.
func (j *job) stale() []*scenario.Comparison {
	return lists.Filter(j.goldens, func(g *scenario.Comparison) bool {
		return len(j.Reasons) == 0 && (g.Expected == nil || !trace.Equal(g.Expected, g.Actual))
	})
}

// refuseSharedGoldens keeps a golden as it is unless all its scenarios want the same in it.
func refuseSharedGoldens(s *suite.Suite, jobs []*job) {
	users, byUnit := map[string][]*suite.Unit{}, map[*suite.Unit]*job{}
	for _, u := range lists.Filter(s.Units, func(u *suite.Unit) bool { return u.Scenario != nil }) {
		for _, name := range u.Scenario.Goldens {
			file := s.Project.GoldenFile(name)
			users[file] = append(users[file], u)
		}
	}
	for _, j := range jobs {
		byUnit[j.unit] = j
	}
	for refused := true; refused; { // each refusal may keep another golden as it is
		refused = false
		for _, j := range jobs {
			for _, g := range j.stale() {
				other := lists.Find(users[g.File], func(u *suite.Unit) bool { return byUnit[u] == nil || !byUnit[u].wants(g) })
				if other != nil && len(j.Reasons) == 0 {
					j.refuse(fmt.Sprintf("%s uses %s too, and is not repaired to the same trace; repair both, or give each its own golden", other.Name, g.File))
					refused = true
				}
			}
		}
	}
}

func (j *job) wants(golden *scenario.Comparison) bool {
	return len(j.Reasons) == 0 && !slices.ContainsFunc(j.goldens, func(g *scenario.Comparison) bool {
		return g.File == golden.File && !trace.Equal(g.Actual, golden.Actual)
	})
}

func save(s *suite.Suite, jobs []*job) error {
	var files []atomicfile.File
	tree, seen, checkName := s.Project.Tree, map[string]bool{}, s.Project.NewGoldenCheck()
	for _, j := range jobs {
		if len(j.Reasons) > 0 {
			j.Actions = nil
			continue
		}
		if j.repaired != "" && j.repaired != j.saved {
			if now, err := os.ReadFile(tree.Path(j.File)); err != nil || string(now) != j.saved {
				return fmt.Errorf("%s changed during the repair, so nothing is written; try again", j.File)
			}
			files, j.Written = append(files, atomicfile.File{Path: tree.Path(j.File), Data: []byte(j.repaired)}), append(j.Written, j.File)
		}
		for _, g := range j.stale() {
			j.Actions, j.Written = append(j.Actions, rewroteGolden), append(j.Written, g.File)
			if seen[g.File] {
				continue
			}
			file := atomicfile.File{Path: tree.Path(g.File), Data: g.Actual.Append(nil)}
			if len(file.Data) > source.MaxSize {
				return fmt.Errorf("the trace for %s is larger than the limit of %d MiB", g.File, source.MaxSize>>20)
			}
			if err := checkName(g.File); err != nil {
				return fmt.Errorf("%s cannot be written: %w", g.File, err)
			}
			if err := os.MkdirAll(filepath.Dir(file.Path), 0o777); err != nil {
				return err
			}
			files, seen[g.File] = append(files, file), true
		}
		j.Actions = lists.Unique(j.Actions)
	}
	return atomicfile.WriteAll(files, 0o666)
}
