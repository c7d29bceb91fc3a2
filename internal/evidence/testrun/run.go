// Package testrun is what "rehearse test" and harness.Run check: the tests at
// some paths, and the invariants of each project that is tested whole.
package testrun

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/shard"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/changes"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A Run is the tests at some paths.
type Run struct {
	Options suite.Options
	Shard   shard.Shard
	Groups  []*Group
	// Repairs lists what [Run.Repair] did, and unrepaired why it left a file alone.
	Repairs    []Repair
	unrepaired map[string][]scenario.Check
}

// A Group is the tests at one path.
type Group struct {
	Name   string // the path, as it was typed
	Target suite.Target
	Suite  *suite.Suite
	Report *suite.Report // once they have run
	// Changes holds each distinct change from the goldens, unless the run was to accept them.
	Changes []changes.Change
}

// Discover returns the tests at a target. At a project's root, the invariants
// of its claims are among them.
func Discover(target suite.Target, language workflow.Language) (*suite.Suite, error) {
	s, err := suite.Discover(target, language)
	if err == nil && s.Whole() {
		addInvariants(s)
	}
	return s, err
}

// Add adds the tests at a target, less those that an earlier one has.
func (r *Run) Add(name string, target suite.Target, language workflow.Language) error {
	s, err := Discover(target, language)
	if err != nil {
		return err
	}
	type identity struct {
		kind       suite.Kind
		path, name string
	}
	earlier := map[identity]bool{}
	for _, g := range r.Groups {
		for _, u := range g.Suite.Units {
			earlier[identity{u.Kind, g.Suite.Project.Tree.Path(u.File), u.Name}] = true
		}
	}
	found := len(s.Units)
	s.Units = slices.DeleteFunc(s.Units, func(u *suite.Unit) bool { return earlier[identity{u.Kind, s.Project.Tree.Path(u.File), u.Name}] })
	if found == 0 || len(s.Units) > 0 {
		r.Groups = append(r.Groups, &Group{Name: name, Target: target, Suite: s})
	}
	return nil
}

// Execute runs the shard's share of the tests. It fails only if the context ends.
func (r *Run) Execute(ctx context.Context) (err error) {
	options, earlier := r.Options, 0
	options.Only = func(index int, _ *suite.Unit) bool { return r.Shard.Has(earlier + index) }
	for _, g := range r.Groups {
		if g.Report, err = g.Suite.Run(ctx, options); err != nil {
			return err
		}
		r.explainUnrepaired(g)
		if !options.Update {
			g.Changes = suite.Changes(g.Report.Results)
		}
		earlier += len(g.Suite.Units)
	}
	return nil
}

// whyEmpty says why a run that tested nothing fails, or returns nil.
func (r *Run) whyEmpty(tests, skipped int) error {
	matches := false // in whichever shard
	for _, g := range r.Groups {
		switch {
		case len(g.Suite.Units) > 0:
			matches = matches || slices.ContainsFunc(g.Suite.Units, func(u *suite.Unit) bool { return u.Matches(r.Options.Match) })
		case len(g.Target.Patterns) > 0:
			return fmt.Errorf("no documents matched %s in %s", strings.Join(g.Target.Patterns, ", "), g.Name)
		default:
			return fmt.Errorf("no documents matched **/*.test.md in %s, and it has no scenario; \"rehearse init DOC\" writes some", g.Name)
		}
	}
	switch {
	case tests > skipped, tests == 0 && matches && !r.Shard.IsZero(): // a small suite may leave a shard nothing
		return nil
	case tests > 0:
		return errors.New("every test was skipped, so nothing is shown")
	}
	return fmt.Errorf("no test matches %q", r.Options.Match)
}
