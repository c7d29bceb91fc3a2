// Package proof runs all of a project's evidence in an isolated copy, and leaves
// a receipt of it that can be checked later.
//
// A proof is its folder. The verdict follows from the receipt alone and the report
// from what the folder holds, so a whole proof and merged shards are judged and
// shown by the same code.
package proof

import (
	"github.com/rehearse/rehearse/internal/base/shard"
	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/evidence/matrix"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/proof/isolate"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/workflow"
)

// Kind marks the receipt of a proof.
const Kind = "prove"

// A Receipt says what a proof showed. docs/schemas/receipt.schema.json describes it.
type Receipt struct {
	receipt.Common
	// Project is the name of the project's folder.
	Project string `json:"project"`
	// ScriptedTurns counts the turns of scenarios that a script answered.
	ScriptedTurns int            `json:"scripted_turns"`
	SkippedInputs []isolate.Skip `json:"skipped_inputs"`
	Results
	Base *Base `json:"base,omitempty"`
}

// Results are what was run, and what became of it. The test and mutate commands
// fill in their own parts.
type Results struct {
	Shard shard.Shard `json:"shard,omitzero"`
	// MinScore is the percentage of mutants that must be caught.
	MinScore float64 `json:"min_score"`
	// Errors are the faults that belong to no test.
	Errors []string `json:"errors"`
	// Warnings say where a pass may show less than it seems to.
	Warnings []string           `json:"warnings"`
	Tests    []Test             `json:"tests"`
	Controls []controls.Control `json:"controls"`
	Searches []Search           `json:"searches"`
	// Mutation is nil if no mutant could be run.
	Mutation *controls.Report `json:"mutation"`
	Coverage []Point          `json:"coverage"`
	// Matrix is nil if the proof stopped early.
	Matrix *matrix.Matrix `json:"matrix"`
}

// A Test is the verdict of a scenario, a <Test> or a sweep.
type Test struct {
	Name     string          `json:"name"`
	File     string          `json:"file"`
	Line     int             `json:"line,omitempty"`
	Kind     suite.Kind      `json:"kind"`
	Status   scenario.Status `json:"status"`
	Note     string          `json:"note,omitempty"`
	Failures []Failure       `json:"failures"`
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
	// Errored is set if the check could say neither yes nor no.
	Errored bool `json:"errored,omitempty"`
}

// A Run is one run of a document by a scenario.
type Run struct {
	Document string `json:"document"`
	// Trace names a file in the proof's folder.
	Trace string `json:"trace"`
	// Differs names the golden that the trace should have equalled, and does not.
	Differs string `json:"differs,omitempty"`
}

// A Search is what was found on the paths of one document.
type Search struct {
	Document string `json:"document"`
	Props    string `json:"props"` // as JSON
	// Invented names the props whose values were made up, and Read the files that some path read.
	Invented   []string    `json:"invented,omitempty"`
	Read       []string    `json:"read,omitempty"`
	Complete   bool        `json:"complete"`
	Gaps       []string    `json:"gaps,omitempty"`
	Paths      string      `json:"paths"` // in decimal
	States     int         `json:"states"`
	Error      string      `json:"error,omitempty"`
	Invariants []Invariant `json:"invariants"`
}

// An Invariant is a search's verdict on one.
type Invariant struct {
	Name   string         `json:"name"`
	Holds  string         `json:"holds,omitempty"` // empty for authority
	Line   int            `json:"line,omitempty"`  // in the project file
	Status explore.Status `json:"status"`
	Reason string         `json:"reason,omitempty"`
	// Scenario and Trace name the counterexample's files in the proof's folder.
	Scenario string `json:"scenario,omitempty"`
	Trace    string `json:"trace,omitempty"`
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

// Base says how the goldens differ from those of a git revision.
type Base struct {
	Ref     string   `json:"ref"`
	Commit  string   `json:"commit"`
	Goldens []Golden `json:"goldens"`
}

// A Golden is one that differs from the base's.
type Golden struct {
	receipt.Change
	// Before names the base's version in the proof's folder, unless the golden is new.
	Before string `json:"before,omitempty"`
}

// artifacts lists the files of the proof's folder that the receipt names.
func (r *Receipt) artifacts() (names []string) {
	for _, t := range r.Tests {
		for _, run := range t.Runs {
			names = append(names, run.Trace)
		}
	}
	for _, s := range r.Searches {
		for _, i := range s.Invariants {
			if i.Scenario != "" {
				names = append(names, i.Scenario, i.Trace)
			}
		}
	}
	if r.Base != nil {
		for _, g := range r.Base.Goldens {
			if g.Before != "" {
				names = append(names, g.Before)
			}
		}
	}
	return names
}
