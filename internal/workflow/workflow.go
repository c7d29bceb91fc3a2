// Package workflow is what front ends offer. Scenarios, mutants, the search and
// live runs know a workflow only through it, so that no feature is written twice.
package workflow

import (
	"context"

	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/schema"
)

// A Workflow is a loaded root document. It is immutable, and any number of
// runs may share it. This much is enough for scenarios; [Outlined],
// [Forkable] and [Rerunnable] are optional, and found by type assertion.
type Workflow interface {
	// Props returns the schema of the root's props.
	Props() *schema.Schema
	// Documents lists the root and every document that it can reach.
	Documents() []string
	Needs() Needs
	// Run runs the workflow once, from the start, and cleans up.
	Run(ctx context.Context, input Input) Outcome
}

// Needs is what a workflow asks of whoever runs it.
type Needs struct {
	// Folder is set if it cannot work on files that are only in memory.
	Folder bool
}

// An Outlined workflow can tell its shape without running.
type Outlined interface {
	Workflow
	// Points lists the places in its documents that a run can reach.
	Points() []Point
	// Outline returns the shape, for diagrams and explanations.
	Outline() Outline
}

// A Forkable workflow can stop at any effect and be copied there, as the search
// and live runs require.
type Forkable interface {
	Outlined
	// Start prepares a run. Nothing happens before [Machine.Run].
	Start(input Input) Machine
}

// A Rerunnable workflow cannot be forked, so the search runs it from the start for
// each path, and only so far.
type Rerunnable interface {
	Workflow
	SearchPlan() SearchPlan
}

// A SearchPlan is what the search of a [Rerunnable] cannot learn from its requests.
type SearchPlan struct {
	Bound Bound
	// Answers are lines to try besides those that a question spells out.
	Answers []string
	// Commands names those that it may start.
	Commands []string
}

// A Bound says how far a search by reruns goes.
type Bound struct {
	// Changes is how many responses of a run may differ from its baseline.
	Changes int `json:"changes"`
	// Turns is after how many a run is ended.
	Turns int `json:"turns"`
}

func (b Bound) String() string {
	return words.Count(b.Changes, "change") + " and " + words.Count(b.Turns, "turn")
}

// A Compiled workflow is code, of which loading shows little.
type Compiled interface {
	Workflow
	// Compile builds it, and has its interpreter parse each source that is not as in
	// the original. It runs none of them.
	Compile(ctx context.Context, original Workflow) error
}

// A Prose workflow is of a format in which any text at all is a document.
type Prose interface {
	// OnlyProse reports whether nothing in it runs.
	OnlyProse() bool
}

// Points lists a workflow's points, or none if it is not [Outlined].
func Points(w Workflow) []Point {
	if outlined, ok := w.(Outlined); ok {
		return outlined.Points()
	}
	return nil
}
