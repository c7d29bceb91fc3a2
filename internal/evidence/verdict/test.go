package verdict

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/changes"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A Test is the verdict of a scenario, a <Test>, a sweep or, outside a proof, an invariant.
type Test struct {
	Name     string          `json:"name"`
	File     string          `json:"file"`
	Line     int             `json:"line,omitempty"`
	Kind     suite.Kind      `json:"kind"`
	Status   scenario.Status `json:"status"`
	Note     string          `json:"note,omitempty"`
	Failures []Failure       `json:"failures"`
	// Bound is set for an invariant that is bounded.
	Bound workflow.Bound `json:"bound,omitzero"`
	// Shows is a scenario's opening comment.
	Shows  string   `json:"shows,omitempty"`
	Checks []string `json:"checks,omitempty"`
	Runs   []Run    `json:"runs,omitempty"`
}

// A Failure is a check that failed.
type Failure struct {
	Check   string `json:"check"`
	Message string `json:"message"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Column  int    `json:"column,omitempty"`
	// CauseAt is set in place of those if the message names its own places. It is the first.
	CauseAt source.Pos `json:"cause_at,omitzero"`
	// Errored is set if the check could say neither yes nor no.
	Errored bool `json:"errored,omitempty"`
	// Changes are the differences from a golden, as the message words them, and
	// FollowsGolden is set if the failure says no more than its test's changes do.
	Changes       []string `json:"changes,omitempty"`
	FollowsGolden bool     `json:"follows_golden,omitempty"`
}

// A Run is one run of a document by a scenario.
type Run struct {
	Document string `json:"document"`
	// Trace names a file in the proof's folder.
	Trace string `json:"trace"`
	// Differs names the golden that the trace should have equalled, and does not.
	Differs string `json:"differs,omitempty"`
}

// TestsOf returns the verdicts of a unit's tests.
func TestsOf(r *suite.Result) (tests []Test) {
	for _, t := range r.Tests {
		test := Test{Name: t.Name, File: r.Unit.File, Kind: r.Unit.Kind, Status: t.Status, Note: t.Note, Bound: t.Bound, Failures: []Failure{}}
		if t.Pos.File == test.File {
			test.Line = t.Pos.Line
		}
		for _, c := range t.Failures() {
			test.Failures = append(test.Failures, Failure{
				Check: c.Name, Message: c.Message(), File: c.Pos.File, Line: c.Pos.Line, Column: c.Pos.Column, Errored: c.Status == scenario.Errored,
				Changes: changesOf(&c), FollowsGolden: r.FollowsGolden(&c),
			})
		}
		if len(test.Failures) > 0 {
			test.Failures[0].CauseAt = placeOf(r.Unit.Err())
		}
		tests = append(tests, test)
	}
	return tests
}

func changesOf(c *scenario.Check) []string {
	if !c.DiffersFromGolden() {
		return nil
	}
	return lists.Map(changes.Of(*c.Traces), changes.Change.String)
}

// Item returns the test's item.
func (t *Test) Item() Item {
	item := Item{Group: TestGroup, Name: t.Name, Pos: source.Pos{File: t.File, Line: t.Line}, State: Failed, Next: t.next(), Test: t}
	if t.Kind == suite.Document && t.Name != t.File {
		item.Name = t.File + "#" + t.Name
	}
	switch {
	case len(t.Failures) > 0:
	case t.Status == scenario.Passed && t.Bound != workflow.Bound{}:
		item.State, item.Result, item.Bound = Passed, t.Note, t.Bound
	case t.Status == scenario.Passed:
		item.State, item.Result = Passed, "passed"
	case t.Status == scenario.Reproduced:
		item.State, item.Result = Noted, t.Note
	case t.Status == scenario.Skipped:
		item.State, item.Result = Incomplete, "skipped: "+t.Note
	case t.Status == scenario.Unknown:
		item.State = Incomplete
		item.Result, item.Detail, _ = strings.Cut(t.Note, "\n")
	}
	var checks, details []string
	for i, f := range t.Failures {
		pos := source.Pos{File: f.File, Line: f.Line, Column: f.Column}
		if i == 0 {
			item.Pos = cmp.Or(pos, f.CauseAt, item.Pos)
		}
		if !slices.Contains(checks, f.Check) && t.Kind != suite.Document { // a <Test> is its own check
			checks = append(checks, f.Check)
		}
		details = append(details, suite.Describe(&scenario.Check{Name: f.Check, Pos: pos, Explain: func() string { return f.Message }}))
	}
	if item.State == Failed {
		item.Result, item.Detail = strings.TrimSpace("failed "+strings.Join(checks, ", ")), strings.Join(details, "\n")
	}
	return item
}
