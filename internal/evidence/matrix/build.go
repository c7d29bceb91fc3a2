package matrix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/evidence/invariants"
	"github.com/rehearse/rehearse/internal/project"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/search/explore"
)

// Results are what a matrix is built from. Whatever they lack is shown as not run.
type Results struct {
	Suite    *suite.Suite
	Tests    *suite.Report
	Controls []controls.Control
	// Search returns the finding that decides an invariant, or nil for none.
	Search func(invariant string) (*invariants.Finding, error)
}

const notRun = "not run"

// Build returns the matrix of the suite's project.
func Build(results Results) *Matrix {
	m := &Matrix{Claims: []Claim{}}
	for i := range results.Suite.Project.Claims {
		m.Claims = append(m.Claims, results.claim(&results.Suite.Project.Claims[i]))
	}
	m.settle()
	return m
}

func (r *Results) claim(declared *project.Claim) Claim {
	c := Claim{ID: declared.ID, Says: declared.Says, Scenarios: []Test{}, Invariants: []Invariant{}, Controls: []Control{}}
	for _, name := range declared.Scenarios {
		c.Scenarios = append(c.Scenarios, r.namedTest(name))
	}
	if u := r.Suite.Sweep(declared.ID); u != nil {
		c.Sweep = new(r.test(suite.CheckSweep, u))
	}
	for _, term := range declared.Forbid {
		c.Forbid = append(c.Forbid, term.Value)
	}
	for _, invariant := range declared.Invariants {
		c.Invariants = append(c.Invariants, r.invariant(invariant))
	}
	for _, control := range declared.Controls {
		c.Controls = append(c.Controls, r.control(declared.ID, control))
	}
	return c
}

func (r *Results) namedTest(name project.Text) Test {
	u, err := r.Suite.Find(name.Value)
	if err != nil {
		return Test{Name: name.Value, Status: Failed, Result: fmt.Sprintf("%s: %v", name.Pos, err)}
	}
	return r.test(name.Value, u)
}

func (r *Results) test(name string, u *suite.Unit) Test {
	t := Test{Name: name, File: u.File, Status: Unproven, Result: notRun}
	if s := u.Scenario; s != nil {
		t.Shows, t.Checks = words.OneLine(s.Comment), s.Checks()
		for _, golden := range s.Goldens {
			t.Goldens = append(t.Goldens, r.Suite.Project.GoldenFile(golden))
		}
	}
	for _, result := range r.Tests.Results {
		if result.Unit.Name == u.Name && result.Unit.File == u.File {
			t.judge(result, u.Test)
		}
	}
	return t
}

// judge takes in a unit's result, or only that of its <Test> elements with a name.
func (t *Test) judge(result *suite.Result, only string) {
	var failed []string
	for _, test := range result.Tests {
		if only != "" && test.Name != only {
			continue
		}
		for _, c := range test.Failures() {
			if !slices.Contains(failed, c.Name) {
				failed = append(failed, c.Name)
			}
		}
		switch test.Status {
		case scenario.Passed:
			t.Status, t.Result = Proven, "passed"
		case scenario.Reproduced:
			t.Status, t.Result = KnownFault, result.Note()
		case scenario.Skipped:
			t.Status, t.Result = Unproven, "skipped: "+result.Note()
		}
	}
	if len(failed) > 0 {
		t.Status, t.Result = Failed, "failed: "+strings.Join(failed, ", ")
	}
}

func (r *Results) invariant(declared project.Invariant) Invariant {
	row := Invariant{Name: declared.Name, Document: declared.Doc, Holds: declared.Holds.Value, Status: Unproven, Result: notRun}
	finding, err := r.Search(declared.Name)
	switch {
	case err != nil:
		row.Status, row.Result = Failed, err.Error()
	case finding == nil:
	case finding.Broken() != nil:
		row.Status, row.Result = Failed, finding.Broken().Error()
	default:
		row.judge(finding)
	}
	return row
}

func (i *Invariant) judge(finding *invariants.Finding) {
	switch v := finding.Verdict(i.Name); v.Status {
	case explore.Holds:
		i.Status, i.Paths = Proven, finding.Paths.String()
		if i.Result = "holds on all " + words.Large(finding.Paths) + " paths"; i.Paths == "1" {
			i.Result = "holds on the only path"
		}
	case explore.Unknown:
		i.Result = "not violated, but the search is incomplete"
	case explore.Vacuous:
		i.Result = "vacuous: " + v.Reason
	case explore.Threw:
		i.Status, i.Result = Failed, "throws: "+v.Reason
	default:
		i.Status, i.Result = Failed, string(v.Status)
	}
}

func (r *Results) control(claim string, declared project.Control) Control {
	c := Control{Status: Unproven, Result: notRun}
	c.Control = controls.Control{Name: declared.Name, Claim: claim, Scenario: declared.Fails.Scenario, Check: cmp.Or(declared.Fails.Check, declared.Fails.Scenario)}
	for _, e := range declared.Edits {
		c.Edits = append(c.Edits, Edit{e.File, e.Replace, e.Occurrence, e.With})
	}
	if i := slices.IndexFunc(r.Controls, func(ran controls.Control) bool { return ran.Name == declared.Name }); i >= 0 {
		c.Control = r.Controls[i]
		c.Status, c.Result = Failed, string(c.Verdict)
		switch c.Verdict {
		case controls.Holds:
			c.Status, c.Result = Proven, "failed, then recovered"
		case controls.Undecided:
			c.Status = Unproven
		}
	}
	return c
}
