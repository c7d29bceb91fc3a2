package proof

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/evidence/invariants"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/suite"
)

// NewResults returns the results of running nothing.
func NewResults() Results {
	return Results{
		MinScore: 100, Errors: []string{}, Warnings: []string{},
		Tests: []Test{}, Controls: []controls.Control{}, Searches: []Search{}, Coverage: []Point{},
	}
}

// TestsOf returns the verdicts of a unit's tests.
func TestsOf(r *suite.Result) (tests []Test) {
	for _, t := range r.Tests {
		test := Test{Name: t.Name, File: r.Unit.File, Kind: r.Unit.Kind, Status: t.Status, Note: r.Note(), Failures: []Failure{}}
		if t.Pos.File == test.File {
			test.Line = t.Pos.Line
		}
		for _, c := range t.Failures() {
			test.Failures = append(test.Failures, Failure{
				Check: c.Name, Message: c.Message(), File: c.Pos.File, Line: c.Pos.Line, Column: c.Pos.Column, Errored: c.Status == scenario.Errored,
			})
		}
		tests = append(tests, test)
	}
	return tests
}

// recordTests keeps the shard's share of the results, and returns that share.
// Every shard runs every test, since its edits need to know what reaches them.
func (p *prover) recordTests(all *suite.Report) (*suite.Report, error) {
	share := new(suite.Report)
	for i, result := range all.Results {
		if !p.Shard.Has(i) {
			continue
		}
		share.Results = append(share.Results, result)
		tests := TestsOf(result)
		if result.Scenario != nil {
			if err := p.recordScenario(&tests[0], result); err != nil {
				return nil, err
			}
		}
		p.Tests = append(p.Tests, tests...)
	}
	sortTests(p.Tests)
	return share, nil
}

// recordWarnings keeps those of all the tests, so every shard has the same.
func (p *prover) recordWarnings(s *suite.Suite, all *suite.Report) {
	p.Warnings = union(p.Warnings, s.Warnings())
	for _, result := range all.Results {
		p.Warnings = union(p.Warnings, result.Warnings())
	}
}

// sortTests gives tests an order that does not depend on how they were divided.
func sortTests(tests []Test) {
	slices.SortStableFunc(tests, func(a, b Test) int {
		order := cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.File, b.File))
		if a.Kind == suite.Document {
			return order
		}
		return cmp.Or(order, cmp.Compare(a.Name, b.Name))
	})
}

func (p *prover) recordScenario(t *Test, result *suite.Result) error {
	s := result.Unit.Scenario
	t.Shows, t.Checks = words.OneLine(s.Comment), s.Checks()
	for i, ran := range result.Scenario.Runs {
		run := Run{Document: ran.Document, Trace: "traces/" + t.Name + ".txt"}
		if i > 0 {
			run.Trace = fmt.Sprintf("traces/%s/%d.txt", t.Name, i+1)
		}
		for _, c := range result.Scenario.Checks {
			if g := c.Golden; g != nil && g.Actual == ran.Trace && g.Expected != nil && c.Status != scenario.Passed && c.Status != scenario.NotReached {
				run.Differs = g.File
			}
		}
		for _, turn := range ran.Trace.Turns() {
			if !turn.Unanswered {
				p.ScriptedTurns++
			}
		}
		if err := p.write(run.Trace, ran.Trace.Append(nil)); err != nil {
			return err
		}
		t.Runs = append(t.Runs, run)
	}
	return nil
}

// recordSearch keeps what the search with an index found, or why it failed.
func (p *prover) recordSearch(index int, job *invariants.Job, f *invariants.Finding, failure error) (err error) {
	s := Search{Document: job.Document, Props: "{}", Paths: "0", Invariants: []Invariant{}}
	defer func() { p.Searches = append(p.Searches, s) }()
	if failure != nil {
		s.Error = failure.Error()
		return nil
	}
	s.Props, s.Invented, s.Read = value.JSON(f.Props.Clone()), f.Invented, f.Read
	s.Complete, s.Paths, s.States = f.Complete(), f.Paths.String(), f.States
	for _, gap := range f.Gaps {
		s.Gaps = append(s.Gaps, strings.TrimPrefix(gap.Pos.String()+": "+gap.Reason, ": "))
	}
	if broken := f.Broken(); broken != nil {
		s.Error = broken.Error()
		return nil
	}
	for i, v := range f.Verdicts {
		invariant := Invariant{Name: v.Name, Status: v.Status, Reason: v.Reason}
		if v.Check != nil {
			invariant.Holds, invariant.Line = v.Check.String(), declaredOn(p.Copy, v.Name)
		}
		if v.Counterexample != nil {
			stem := fmt.Sprintf("counterexamples/%s-%d-%d", words.Slug(v.Name), index+1, i+1)
			invariant.Scenario, invariant.Trace = stem+project.ScenarioSuffix, stem+".txt"
			err = errors.Join(err, p.write(invariant.Scenario, f.Scenarios[v.Name]), p.write(invariant.Trace, v.Counterexample.Trace().Append(nil)))
		}
		s.Invariants = append(s.Invariants, invariant)
	}
	return err
}

func declaredOn(p *project.Project, invariant string) (line int) {
	for _, claim := range p.Claims {
		for _, declared := range claim.Invariants {
			if declared.Name == invariant {
				return declared.Pos.Line
			}
		}
	}
	return 0
}
