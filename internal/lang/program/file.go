// Package program is the front end for *.program.yaml files. It runs a program as
// it is, in a copy, and stands in for its models, its commands and its user.
//
// Start at [File] for the format, and at run.go for a run.
package program

import (
	"regexp"
	"slices"
	"time"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/workflow"
)

// Version is the version of the format.
const Version = 1

const defaultTimeout = 30 * time.Second

// DefaultBound is how far a search goes unless the file says otherwise.
var DefaultBound = workflow.Bound{Changes: 2, Turns: 6}

// The rules of lint.
const (
	ruleSyntax   = "syntax"
	ruleBadValue = "bad-value"
	ruleSources  = "program-sources"
	ruleAgents   = "unreachable-agent"
)

// A File is what a program file says.
type File struct {
	Name           string
	Command, Build []Word
	Sources, Links []Word
	Env            []Variable
	Agents         []Agent
	// Commands are stood in for, and Allow run for real.
	Commands, Allow []Word
	Asks            *regexp.Regexp // nil if it asks nothing
	Mask            []*regexp.Regexp
	Timeout         time.Duration
	Props           *schema.Schema
	// Answers and Bound are for the search.
	Answers []string
	Bound   workflow.Bound

	Problems []workflow.Problem
}

// A Word is an item of a list, and its place.
type Word struct {
	Text string
	Pos  source.Pos
}

func textsOf(words []Word) []string {
	return lists.Map(words, func(w Word) string { return w.Text })
}

// A Variable is an entry of the environment.
type Variable struct{ Name, Value string }

// Err joins the problems that block a run, as [*source.Error] values, or returns nil.
func (f *File) Err() error { return workflow.JoinErrors(f.sortedProblems()) }

func (f *File) sortedProblems() []workflow.Problem {
	sorted := slices.Clone(f.Problems)
	workflow.SortProblems(sorted)
	return sorted
}

func (f *File) problem(pos source.Pos, rule string, severity workflow.Severity, message string) {
	f.Problems = append(f.Problems, workflow.Problem{Pos: pos, Rule: rule, Severity: severity, Message: message})
}
