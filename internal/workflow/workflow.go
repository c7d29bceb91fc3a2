// Package workflow is what both front ends offer. Scenarios, mutants, the
// search and live runs know a workflow only through it, so that no feature is
// written twice.
package workflow

import (
	"errors"
	"io/fs"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
)

// A Language is a front end. It remembers what it has parsed by content, so
// loading an edited workflow parses only the edited document. It is safe for
// concurrent use.
type Language interface {
	// Load reads the root document. name may end in "#Section".
	Load(sources Sources, name string) (Workflow, error)
	// Lint reports every problem in one document, also in one that does not load.
	Lint(sources Sources, name string) []Problem
	// Mutations lists the ways to break one document.
	Mutations(sources Sources, name string) ([]Mutation, error)
}

// Sources says where documents come from.
type Sources struct {
	FS fs.FS
	// Search lists the folders of FS in which components resolve, in order.
	Search []string
	// Loosened, if set, weakens one validation.
	Loosened *Loosening
	// Contracts, if set, is told by runs of the schemas that they validate with,
	// and tells [Language.Mutations] of those that no document spells out.
	Contracts *Contracts
}

// A Workflow is a loaded root document. It is immutable, and any number of
// runs may share it.
type Workflow interface {
	// Props returns the schema of the root's props.
	Props() *schema.Schema
	// Documents lists the root and every document that it can reach.
	Documents() []string
	// Points lists the places in those documents that a run can reach.
	Points() []Point
	// Outline returns the workflow's shape, for diagrams and explanations.
	Outline() Outline
	// Start prepares a run. Nothing happens before [Machine.Run].
	Start(input Input) Machine
}

// A Point is something that a run can reach: a node, or one way out of it.
type Point struct {
	Pos  source.Pos
	Kind PointKind
	// Label says what it is in a few words, such as "the else branch of
	// <If verdict.passed>". It tells apart points that share a position.
	Label string
}

// A PointKind sorts points for coverage.
type PointKind string

// The kinds of point.
const (
	NodePoint     PointKind = "node" // any other element, block or step
	PromptPoint   PointKind = "prompt"
	QuestionPoint PointKind = "question"
	BranchPoint   PointKind = "branch"    // an arm of a condition, a rule or a route
	LoopExitPoint PointKind = "loop-exit" // a break, or a bound that ran out
)

// A Problem is a finding of lint.
type Problem struct {
	Pos      source.Pos
	Path     string // such as steps.route.rules.1.when; empty where the language has none
	Rule     string
	Severity Severity
	Message  string
}

// Unreadable returns the one problem of a document that cannot be read or parsed.
func Unreadable(name, rule string, err error) Problem {
	problem := Problem{Pos: source.Pos{File: name}, Rule: rule, Severity: SeverityError, Message: err.Error()}
	if located, ok := errors.AsType[*source.Error](err); ok {
		problem.Pos, problem.Message = located.Pos, located.Msg
	}
	return problem
}

// A Severity says whether a problem blocks a run.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
)
