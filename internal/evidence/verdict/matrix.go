package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/evidence/matrix"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/search/explore"
)

const notRun = "not run"

// statuses says what an item means for the claim that rests on it.
var statuses = map[State]matrix.Status{Passed: matrix.Proven, Noted: matrix.KnownFault, Incomplete: matrix.Unproven, Failed: matrix.Failed}

// BuildMatrix sets the claims of a suite's project beside some of its tests'
// results, and the controls and searches. Whatever these lack is shown as not run.
func (r *Results) BuildMatrix(s *suite.Suite, tests *suite.Report) {
	r.Matrix = &matrix.Matrix{Claims: []matrix.Claim{}, Programs: ProgramsUnderTest(s)}
	for i := range s.Project.Claims {
		r.Matrix.Claims = append(r.Matrix.Claims, r.claimRow(s, tests, &s.Project.Claims[i]))
	}
	rateClaims(r.Matrix)
}

func (r *Results) claimRow(s *suite.Suite, tests *suite.Report, declared *project.Claim) matrix.Claim {
	c := matrix.Claim{
		ID: declared.ID, Says: declared.Says, Line: declared.Pos.Line,
		Scenarios:  []matrix.Test{},
		Forbid:     lists.Map(declared.Forbid, func(term project.Text) string { return term.Value }),
		Invariants: lists.Map(declared.Invariants, func(i project.Invariant) matrix.Invariant { return r.invariantRow(i.Name, i.Doc, i.Holds.Value) }),
		Controls:   lists.Map(declared.Controls, func(c project.Control) matrix.Control { return r.controlRow(declared.ID, c) }),
	}
	for _, name := range declared.Scenarios {
		if u, err := s.Find(name.Value); err != nil {
			c.Scenarios = append(c.Scenarios, matrix.Test{Name: name.Value, Status: matrix.Failed, Result: fmt.Sprintf("%s: %v", name.Pos, err)})
		} else {
			c.Scenarios = append(c.Scenarios, testRow(s.Project, tests, name.Value, u))
		}
	}
	if u := s.Sweep(declared.ID); u != nil {
		c.Sweep = new(testRow(s.Project, tests, suite.CheckSweep, u))
	}
	return c
}

// testRow shows the worst of a unit's tests, or of the <Test> elements that it names.
func testRow(p *project.Project, tests *suite.Report, name string, u *suite.Unit) matrix.Test {
	row := matrix.Test{Name: name, File: u.File, Status: matrix.Unproven, Result: notRun}
	if s := u.Scenario; s != nil {
		row.Shows, row.Checks = words.OneLine(s.Comment), s.Checks()
		row.Goldens = lists.Map(s.Goldens, p.GoldenFile)
	}
	var items []Item
	var failed []string
	for _, t := range TestsOf(tests.Of(u)) {
		if u.Test != "" && t.Name != u.Test {
			continue
		}
		items = append(items, t.Item())
		for _, f := range t.Failures {
			failed = append(failed, f.Check)
		}
	}
	worst := Worst(items)
	if i := slices.IndexFunc(items, func(item Item) bool { return item.State == worst }); i >= 0 {
		row.Status, row.Result = statuses[worst], items[i].Result
	}
	if len(failed) > 0 {
		row.Result = "failed: " + strings.Join(lists.Unique(failed), ", ")
	}
	return row
}

func (r *Results) invariantRow(name, document, holds string) matrix.Invariant {
	row := matrix.Invariant{Name: name, Document: document, Holds: holds, Status: matrix.Unproven, Result: notRun}
	for _, s := range r.Searches {
		if s.Error != "" && slices.Contains(s.Decides, name) {
			row.Status, row.Result = matrix.Failed, s.Error
		}
		for _, i := range s.Invariants {
			if i.Name == name && i.Holds != "" {
				s.describe(&row, &i)
			}
		}
	}
	return row
}

// describe puts an invariant's item in the matrix's words.
func (s *Search) describe(row *matrix.Invariant, i *Invariant) {
	item := s.Item(i)
	row.Status, row.Result = statuses[item.State], item.Result
	switch {
	case item.Bounded() && s.Partial():
		row.Status = matrix.Unproven // until the merge
	case item.Bounded():
		row.Status, row.Bound = matrix.Bounded, item.Bound
	case i.Status == explore.Holds && s.UpperBound:
		row.Paths, row.Result = s.Paths, s.holdsOn()
	case i.Status == explore.Holds && s.Paths == "1":
		row.Paths, row.Result = s.Paths, "holds on the only path"
	case i.Status == explore.Holds:
		row.Paths, row.Result = s.Paths, "holds on all "+paths(s.Paths)
	case i.Status == explore.Vacuous, i.Status == explore.Threw:
		row.Result += ": " + i.Reason
	}
}

func (r *Results) controlRow(claim string, declared project.Control) matrix.Control {
	c := matrix.Control{Status: matrix.Unproven, Result: notRun}
	c.Control = controls.Control{Name: declared.Name, Claim: claim, Scenario: declared.Fails.Scenario, Check: cmp.Or(declared.Fails.Check, declared.Fails.Scenario)}
	for _, e := range declared.Edits {
		c.Edits = append(c.Edits, matrix.Edit{File: e.File, Replace: e.Replace, Occurrence: e.Occurrence, With: e.With})
	}
	if i := slices.IndexFunc(r.Controls, func(ran controls.Control) bool { return ran.Name == declared.Name }); i >= 0 {
		c.Control = r.Controls[i]
		item := ControlItem(&c.Control)
		c.Status, c.Result = statuses[item.State], strings.TrimPrefix(item.Result, c.Check+" ")
	}
	return c
}
