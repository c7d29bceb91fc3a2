package mutants

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/scenario"
	"github.com/rehearse/rehearse/internal/scenario/cover"
	"github.com/rehearse/rehearse/internal/workflow"
)

// An Outcome is what became of a mutant.
type Outcome string

// The outcomes.
const (
	// Caught means that a check failed on a run that made sense.
	Caught Outcome = "caught"
	// Missed means that no test failed, and that the change is not shown harmless.
	Missed Outcome = "missed"
	// Equivalent means that a complete search reached the edit, and found no path
	// on which trace, result or error differ.
	Equivalent Outcome = "equivalent"
	// Unviable means that the mutant does not load, or fails tests only by
	// tripping on an unbound name or a misused element.
	Unviable Outcome = "unviable"
	// Timeout means that it fails tests only by running out of steps.
	Timeout Outcome = "timeout"
	// Ignored means missed, and excused by the project file.
	Ignored Outcome = "ignored"
)

// A Mutant is a document with one generated fault.
type Mutant struct {
	// Index is the mutant's place among all of the project's, from zero.
	Index int    `json:"index"`
	File  string `json:"file"`
	// The edit starts at Line and Column, and ends just before EndLine and EndColumn.
	Line        int    `json:"line"`
	Column      int    `json:"column"`
	EndLine     int    `json:"endLine"`
	EndColumn   int    `json:"endColumn"`
	Operator    string `json:"operator"`
	Original    string `json:"original"`
	Replacement string `json:"replacement"`

	// Outcome is empty if the mutant has only been listed.
	Outcome Outcome `json:"outcome,omitempty"`
	// CaughtBy lists the failed checks of the tests that ran. Unless the run is
	// thorough, those end with the first test in which a decisive check fails.
	CaughtBy []Catch `json:"caughtBy"`
	// GoldenOnly says that it was caught, but by no decisive check.
	GoldenOnly bool `json:"goldenOnly"`
	// Reached says that some test gets to the edit.
	Reached bool `json:"reached"`
	// RanAgainst names the tests that get to the edit, if none of them fails.
	RanAgainst []string `json:"ranAgainst,omitempty"`
	// Note says why it has its outcome, unless it is caught.
	Note string `json:"note,omitempty"`
	// Suggestion names the suggested scenario that catches it, if there is one.
	Suggestion string `json:"suggestion,omitempty"`

	mutation workflow.Mutation
	unsteady string // a test that reaches it, and whose real commands change by themselves
	file     *source.File
}

// A Catch is a check that a mutant fails.
type Catch struct{ Test, Check string }

func (c Catch) String() string { return c.Test + ": " + c.Check }

// MarshalText implements [encoding.TextMarshaler].
func (c Catch) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (c *Catch) UnmarshalText(text []byte) error {
	c.Test, c.Check, _ = strings.Cut(string(text), ": ")
	return nil
}

// Decisive reports whether a catch says what is wrong, so that no other test need
// run. A golden says only that something has changed, which is all that is wrong
// with a rewording.
func (m *Mutant) Decisive(c Catch) bool {
	return c.Check != scenario.CheckGolden || m.Operator == workflow.Reword
}

// Name returns "FILE:LINE:COLUMN OPERATOR".
func (m *Mutant) Name() string {
	return fmt.Sprintf("%s:%d:%d %s", m.File, m.Line, m.Column, m.Operator)
}

// Change says in one line what the mutant changes.
func (m *Mutant) Change() string {
	if m.Replacement == "" {
		return m.Original + " is gone"
	}
	return m.Original + "  ->  " + m.Replacement
}

// Why says why a mutant is not caught, and which tests had the chance.
func (m *Mutant) Why() string {
	if m.Outcome != Missed || len(m.RanAgainst) == 0 {
		return m.Note
	}
	return m.Note + "\nran against it: " + words.Few(m.RanAgainst, 10)
}

// Diff returns the mutant as a unified diff of its document. A loosened schema
// changes no text, and is shown as a line of its own.
func (m *Mutant) Diff() string {
	if m.mutation.Loosened != nil {
		return fmt.Sprintf("--- %s\n+++ %[1]s\n@@ -%d +%[2]d @@ in validation only\n %s\n-%s\n", m.File, m.Line, m.file.Line(m.Line), m.Original)
	}
	edited, _ := workflow.Apply(m.file.Text, m.mutation.Edits)
	diff, _ := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{ // it writes to memory
		A: lines(m.file.Text), B: lines(edited), FromFile: m.File, ToFile: m.File, Context: 1,
	})
	return diff
}

func lines(text string) []string { return difflib.SplitLines(strings.TrimSuffix(text, "\n")) }

// List returns the mutants of every document under test, in order of position.
func (l *Lab) List() ([]*Mutant, error) {
	p := l.Suite.Project
	documents, err := cover.Load(p, l.Suite.Language)
	if err != nil {
		return nil, err
	}
	sources := p.Sources()
	sources.Contracts = &l.contracts
	var all []*Mutant
	for _, d := range documents {
		file, err := source.Read(p.Tree, d.Name)
		if err != nil {
			return nil, err
		}
		mutations, err := l.Suite.Language.Mutations(sources, d.Name)
		if err != nil {
			return nil, err
		}
		for _, mutation := range mutations {
			m := newMutant(file, mutation)
			m.Index = len(all)
			m.Reached = slices.ContainsFunc(l.tests, func(t *test) bool { return t.trail.Meets(&mutation) })
			all = append(all, m)
		}
	}
	return all, nil
}

func newMutant(file *source.File, mutation workflow.Mutation) *Mutant {
	start := mutation.Pos
	end := file.Pos(file.Offset(start.Line, 1) + len(file.Line(start.Line)))
	if n := len(mutation.Edits); n > 0 && file.Pos(mutation.Edits[n-1].End).Compare(start) > 0 {
		end = file.Pos(mutation.Edits[n-1].End)
	}
	return &Mutant{
		File: file.Name, Line: start.Line, Column: start.Column, EndLine: end.Line, EndColumn: end.Column,
		Operator: mutation.Operator, Original: mutation.Original, Replacement: mutation.Replacement,
		CaughtBy: []Catch{}, mutation: mutation, file: file,
	}
}
