package proof

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/trace"
)

// recordTests keeps the shard's share of the results, and returns that share.
// Every shard runs every test, since its edits need to know what reaches them.
func (p *prover) recordTests(all *suite.Report) (*suite.Report, error) {
	share := new(suite.Report)
	for i, result := range all.Results {
		if !p.Shard.Has(i) {
			continue
		}
		share.Results = append(share.Results, result)
		tests := verdict.TestsOf(result)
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

// recordWarnings keeps those of all the tests, and what the suite lacks, so every shard has the same.
func (p *prover) recordWarnings(s *suite.Suite, all *suite.Report) {
	for _, err := range s.Missing() {
		p.AddError(err)
	}
	for _, result := range all.Results {
		p.AddWarnings(result.Warnings())
	}
}

// sortTests gives tests an order that does not depend on how they were divided.
func sortTests(tests []verdict.Test) {
	slices.SortStableFunc(tests, func(a, b verdict.Test) int {
		order := cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.File, b.File))
		if a.Kind == suite.Document {
			return order
		}
		return cmp.Or(order, cmp.Compare(a.Name, b.Name))
	})
}

func (p *prover) recordScenario(t *verdict.Test, result *suite.Result) error {
	s := result.Unit.Scenario
	t.Shows, t.Checks = words.OneLine(s.Comment), s.Checks()
	for i, ran := range result.Scenario.Runs {
		run := verdict.Run{Document: ran.Document, Trace: "traces/" + t.Name + ".txt"}
		if i > 0 {
			run.Trace = fmt.Sprintf("traces/%s/%d.txt", t.Name, i+1)
		}
		for _, c := range result.Scenario.Checks {
			if g := c.Golden; g != nil && g.Actual == ran.Trace && g.Expected != nil && c.Status != scenario.Passed && c.Status != scenario.NotReached {
				run.Differs = g.File
			}
		}
		p.ScriptedTurns += lists.Count(ran.Trace.Turns(), func(turn trace.Entry) bool { return !turn.Unanswered })
		if err := p.write(run.Trace, ran.Trace.Append(nil)); err != nil {
			return err
		}
		t.Runs = append(t.Runs, run)
	}
	return nil
}

// recordCounterexamples writes those of the search with an index into the folder.
func (p *prover) recordCounterexamples(index int, s *verdict.Search) (err error) {
	for i := range s.Invariants {
		invariant, v := &s.Invariants[i], s.Finding.Verdicts[i]
		if v.Counterexample != nil {
			stem := fmt.Sprintf("counterexamples/%s-%d-%d", words.Slug(v.Name), index+1, i+1)
			invariant.Scenario, invariant.Trace = stem+project.ScenarioSuffix, stem+".txt"
			err = errors.Join(err, p.write(invariant.Scenario, s.Finding.Scenarios[v.Name]), p.write(invariant.Trace, v.Counterexample.Trace().Append(nil)))
		}
	}
	return err
}
