// Package matrix sets a project's claims beside the results that bear on them.
// Package verdict fills it in; docs/evidence-matrix.md and the report show it.
package matrix

import (
	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/evidence/controls"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A Status says how far something is shown.
type Status string

// The statuses, from best to worst.
const (
	Proven Status = "proven"
	// Bounded means that all the evidence passed, and that some of it is a search
	// which stops at a bound.
	Bounded Status = "bounded"
	// Unproven means that nothing failed, but evidence is missing.
	Unproven Status = "unproven"
	// KnownFault means that a scenario reproduces a fault, as it says it does.
	KnownFault Status = "known fault"
	Failed     Status = "failed"
)

// Passes reports whether no evidence fails or is missing.
func (s Status) Passes() bool { return s == Proven || s == Bounded }

// CodeMutants says what becomes of the mutants that rehearse does not make.
const CodeMutants = "generated mutants of a program's code are left to the language's own tool"

// A Standing is a status, and the reasons for it if it is not Proven.
type Standing struct {
	Status  Status   `json:"status"`
	Reasons []string `json:"reasons,omitempty"`
}

// A Matrix has a row for each claim, and a last one for the controls together.
type Matrix struct {
	Claims []Claim `json:"claims"`
	// Discriminates is the standing of the last row: that the tests can fail.
	Discriminates Standing `json:"discriminates"`
	// Programs lists those under test.
	Programs []string `json:"-"`
}

// A Claim is one row.
type Claim struct {
	ID   string `json:"id"`
	Says string `json:"says"`
	Line int    `json:"line,omitempty"` // in the project file
	Standing
	Scenarios []Test `json:"scenarios"`
	// Sweep is set if the claim forbids some terms.
	Sweep      *Test       `json:"sweep,omitempty"`
	Forbid     []string    `json:"forbid,omitempty"`
	Invariants []Invariant `json:"invariants"`
	Controls   []Control   `json:"controls"`
}

// A Test is a scenario, a document of tests, one <Test> or a sweep.
type Test struct {
	Name    string   `json:"name"`
	File    string   `json:"file,omitempty"`
	Shows   string   `json:"shows,omitempty"` // a scenario's opening comment
	Checks  []string `json:"checks,omitempty"`
	Goldens []string `json:"goldens,omitempty"` // names of files
	Status  Status   `json:"status"`
	Result  string   `json:"result"` // in a few words
}

// An Invariant is what the search found of one.
type Invariant struct {
	Name     string         `json:"name"`
	Document string         `json:"document"`
	Holds    string         `json:"holds"`
	Paths    string         `json:"paths,omitempty"` // in decimal, if it holds on all of them
	Bound    workflow.Bound `json:"bound,omitzero"`  // if it is bounded
	Status   Status         `json:"status"`
	Result   string         `json:"result"` // in a few words
}

// A Control is a declared fault and its result. Its verdict is empty if it was not run.
type Control struct {
	controls.Control
	Edits  []Edit `json:"edits"`
	Status Status `json:"status"`
	Result string `json:"result"` // in a few words
}

// An Edit is one of a control's edits.
type Edit struct {
	File       string `json:"file"`
	Replace    string `json:"replace"`
	Occurrence int    `json:"occurrence,omitempty"`
	With       string `json:"with"`
}

// Controls returns the controls of all claims.
func (m *Matrix) Controls() (controls []Control) {
	for _, claim := range m.Claims {
		controls = append(controls, claim.Controls...)
	}
	return controls
}

// Count returns the number of claims with a status.
func (m *Matrix) Count(status Status) int {
	return lists.Count(m.Claims, func(c Claim) bool { return c.Status == status })
}
