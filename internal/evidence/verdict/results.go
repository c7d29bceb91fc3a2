package verdict

import (
	"errors"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/shard"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/evidence/matrix"
	"github.com/rehearse/rehearse/internal/evidence/mutants"
	"github.com/rehearse/rehearse/internal/project/lint"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/workflow"
)

// Results are what was run, and what became of it. Each command fills in its own parts.
type Results struct {
	Shard shard.Shard `json:"shard,omitzero"`
	// MinScore is the percentage of mutants that must be caught.
	MinScore float64 `json:"min_score"`
	// RequireProven makes a claim that lacks evidence leave the results incomplete.
	RequireProven bool `json:"require_proven,omitempty"`
	// Errors are the faults that belong to no test.
	Errors []string `json:"errors"`
	// Warnings say where a pass may show less than it seems to.
	Warnings []string `json:"warnings"`
	// Places holds the place of each error and warning that has one, by its text.
	Places map[string]source.Pos `json:"places,omitempty"`
	// UnusedFiles lists the project's files that a workflow reads and no scenario uses.
	UnusedFiles []UnusedFile `json:"unused_files,omitempty"`
	// Lint is nil if lint did not run.
	Lint     []lint.Problem     `json:"lint,omitzero"`
	Tests    []Test             `json:"tests"`
	Controls []controls.Control `json:"controls"`
	Searches []Search           `json:"searches"`
	// Programs lists those under test. No mutant is made of their code.
	Programs []string `json:"programs,omitempty"`
	// Mutation is nil if no mutant could be run.
	Mutation *mutants.Report `json:"mutation"`
	Coverage []Point         `json:"coverage"`
	// Matrix is nil if the proof stopped early.
	Matrix *matrix.Matrix `json:"matrix"`
}

// A Point is a branch, a loop exit, a prompt or a question, and how many tests reach it.
type Point struct {
	File   string             `json:"file"`
	Line   int                `json:"line"`
	Column int                `json:"column"`
	Kind   workflow.PointKind `json:"kind"`
	Label  string             `json:"label"`
	Tests  int                `json:"tests"`
}

// NewResults returns the results of running nothing.
func NewResults() Results {
	return Results{
		MinScore: 100, Errors: []string{}, Warnings: []string{},
		Tests: []Test{}, Controls: []controls.Control{}, Searches: []Search{}, Coverage: []Point{},
	}
}

// AddError records a fault that belongs to no test, unless it is nil.
func (r *Results) AddError(err error) {
	if err != nil {
		r.addMessage(&r.Errors, err)
	}
}

// AddWarnings records where a pass may show less than it seems to.
func (r *Results) AddWarnings(warnings []*source.Error) {
	for _, warning := range warnings {
		r.addMessage(&r.Warnings, warning)
	}
}

func (r *Results) addMessage(list *[]string, err error) {
	if slices.Contains(*list, err.Error()) {
		return
	}
	*list = append(*list, err.Error())
	if pos := placeOf(err); pos.File != "" {
		if r.Places == nil {
			r.Places = map[string]source.Pos{}
		}
		r.Places[err.Error()] = pos
	}
}

func placeOf(err error) source.Pos {
	if placed, ok := errors.AsType[*source.Error](err); ok {
		return placed.Pos
	}
	if failure, ok := errors.AsType[*workflow.Failure](err); ok {
		return failure.Pos
	}
	return source.Pos{}
}

// Items lists every result.
func (r *Results) Items() []Item {
	items := slices.Concat(r.messageItems("error", Failed, afterError, r.Errors), r.messageItems("warning", Noted, afterWarning, r.Warnings))
	items = slices.Concat(items, lists.Map(r.UnusedFiles, UnusedFile.item), lists.Map(r.Lint, lintItem))
	// A broken invariant says more than the many tests that fail with it.
	for i := range r.Searches {
		items = append(items, r.Searches[i].Items()...)
	}
	for i := range r.Tests {
		items = append(items, r.Tests[i].Item())
	}
	for i := range r.Controls {
		items = append(items, ControlItem(&r.Controls[i]))
	}
	return slices.Concat(items, r.mutantItems(), r.claimItems())
}

func (r *Results) messageItems(name string, state State, next string, messages []string) (items []Item) {
	for _, message := range messages {
		result, detail, _ := strings.Cut(message, "\n")
		items = append(items, Item{Group: ProofGroup, Name: name, Pos: r.Places[message], State: state, Result: result, Detail: detail, Next: next})
	}
	return items
}

func lintItem(p lint.Problem) Item {
	item := Item{Group: LintGroup, Name: p.Pos().String() + " " + p.Rule, Variant: p.Text(), Pos: p.Pos(), State: Noted, Result: string(p.Severity) + ": " + p.Text(), Next: afterLint}
	if p.Severity == workflow.SeverityError {
		item.State = Failed
	}
	return item
}

// CountTests returns the number of tests with a status.
func (r *Results) CountTests(status scenario.Status) int {
	return lists.Count(r.Tests, func(t Test) bool { return t.Status == status })
}
