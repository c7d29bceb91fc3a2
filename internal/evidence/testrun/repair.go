package testrun

import (
	"context"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/repair"
	"github.com/rehearse/rehearse/internal/scenario/suite"
)

// A Repair is what was done to one scenario.
type Repair struct {
	Name    string   `json:"name"`
	Actions []string `json:"actions"`
	Written []string `json:"written"`
}

// Repair brings the scenarios up to date, and then reads the tests again. So the
// verdicts are those of the files as they were saved.
func (r *Run) Repair(ctx context.Context) error {
	groups := r.Groups
	r.Groups, r.unrepaired = nil, map[string][]scenario.Check{}
	for _, g := range groups {
		outcomes, err := repair.Suite(ctx, g.Suite, r.Options)
		if err != nil {
			return err
		}
		for _, o := range outcomes {
			if len(o.Reasons) > 0 {
				r.unrepaired[g.Suite.Project.Tree.Path(o.File)] = o.Reasons
			} else {
				r.Repairs = append(r.Repairs, Repair{o.Name, o.Actions, o.Written})
			}
		}
	}
	for _, g := range groups {
		if err := r.Add(g.Name, g.Target, g.Suite.Language); err != nil {
			return err
		}
	}
	return nil
}

// explainUnrepaired gives each scenario that was left as it is the reasons for
// that, in place of the failures that a repair would have mended. An open run that
// passes only because it stops short fails too.
func (r *Run) explainUnrepaired(g *Group) {
	for _, result := range g.Report.Results {
		reasons := r.unrepaired[g.Suite.Project.Tree.Path(result.Unit.File)]
		if reasons == nil || result.Unit.Kind != suite.Scenario || result.Scenario == nil {
			continue
		}
		test := &result.Tests[0]
		sound := lists.Filter(test.Checks, func(c scenario.Check) bool { return c.Status == scenario.Passed })
		test.Checks, test.Status, test.Note = slices.Concat(sound, reasons), scenario.Failed, "not repaired"
	}
}
