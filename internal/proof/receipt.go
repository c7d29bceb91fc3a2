// Package proof runs all of a project's evidence in an isolated copy, and leaves
// a receipt of it that can be checked later.
//
// A proof is its folder. The verdict follows from the receipt alone and the report
// from what the folder holds, so a whole proof and merged shards are judged and
// shown by the same code.
package proof

import (
	"github.com/rehearse/rehearse/internal/evidence/since"
	"github.com/rehearse/rehearse/internal/evidence/verdict"
	"github.com/rehearse/rehearse/internal/project/receipt"
	"github.com/rehearse/rehearse/internal/proof/isolate"
)

// Kind marks the receipt of a proof.
const Kind = "prove"

// A Receipt says what a proof showed. docs/schemas/receipt.schema.json describes it.
type Receipt struct {
	receipt.Common
	// Project is the name of the project's folder.
	Project string `json:"project"`
	// Uncommitted lists the files in which what was proved differs from the commit.
	Uncommitted []string `json:"uncommitted,omitempty"`
	// ScriptedTurns counts the turns of scenarios that a script answered.
	ScriptedTurns int            `json:"scripted_turns"`
	SkippedInputs []isolate.Skip `json:"skipped_inputs"`
	// ProgramGuards names the guards that held in every run of a program.
	ProgramGuards []string `json:"program_guards,omitempty"`
	verdict.Results
	Base *Base `json:"base,omitempty"`
}

// Base says what has changed since a git revision, and which goldens differ from its.
type Base struct {
	since.Diff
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
