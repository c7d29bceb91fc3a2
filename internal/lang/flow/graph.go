// Package flow is the front end for step graphs: workflows written as
// *.flow.yaml files of agent steps, checks, decisions, gates and ends.
//
// [Parse] never fails. It returns as much of a [Graph] as the text holds, with
// every problem found, so that an editor can work on a half-finished one. Only a
// graph with no error can run.
package flow

import (
	"slices"
	"time"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/data/yamltree"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// Version is the version of the file format.
const Version = 1

// The bounds of a graph.
const (
	maxSteps = 10_000
	maxDepth = 8  // groups inside one another, in one rule
	MaxTerms = 64 // comparisons in one rule
	// maxBound is the largest maxVisits, and the largest max of a repeat.
	maxBound = 1_000_000
	// defaultMaxVisits applies to a graph that gives no maxVisits.
	defaultMaxVisits = 100
	// maxCorrections is small because a correction is no visit.
	maxCorrections = 100
)

// A Graph is a parsed file. It is never changed, and is safe for concurrent use.
// In a graph with errors, any route, condition, target step or field may be nil.
type Graph struct {
	File               *source.File
	Title, Description string
	Start              *Route
	MaxVisits          int
	Steps              []*Step            // in the file's order
	Problems           []workflow.Problem // in order of position

	root        *yamltree.Node
	props       *schema.Schema
	propFields  []*Field
	byName      map[string]*Step
	fields      map[string]*Field
	routesRead  int
	counters    int // the number of repeats
	renewals    int // the number of sessions that some step begins afresh
	order       *order
	promptsRead string // the state of its prompt files when it was parsed
}

// Step returns the step with that name, or nil.
func (g *Graph) Step(name string) *Step { return g.byName[name] }

// A Kind is a sort of step.
type Kind string

// The kinds of step.
const (
	Agent    Kind = "agent"
	Check    Kind = "check"
	Decision Kind = "decision"
	Gate     Kind = "gate"
	End      Kind = "end"
)

// Automated reports whether entering such a step is a visit.
func (k Kind) Automated() bool { return k == Agent || k == Check || k == Decision }

// A Step is a node of the graph. Its kind says which fields are used.
type Step struct {
	Place
	Name        string
	Kind        Kind // empty if it is missing or unknown
	Description string
	Fields      []*Field // what it offers to later steps

	Agent, Session string
	Workspace      providers.Access
	Prompt         Template
	Report         *schema.Schema // nil if any reply will do
	Extract        bool           // the report may stand in a fenced block
	Corrections    int
	FreshSession   bool
	OnFailure      *Route

	Command    string
	Args       []Template
	Stdin      Template
	Unresolved *Route

	Timeout time.Duration // of an agent or a check
	Next    *Route        // of an agent or a check

	Rules     []*Rule
	Otherwise *Route

	Question  Template
	Decisions []*Route

	Outcome string // of an end
	Fails   bool

	saysIfFails bool
	index       int
	routes      []*Route
	retry       *Route // how a person runs an unresolved check again
	// renewal is 1 + its session's place among those that some step begins afresh, or 0.
	renewal                int
	restarts               []*Route // the repeats that count per this step
	point, correctionPoint *workflow.Point
}

// Routes returns the ways out of a step, in the order in which they are explained.
// The caller must not change the list.
func (s *Step) Routes() []*Route { return s.routes }

func (s *Step) listRoutes() []*Route {
	routes := lists.Map(s.Rules, func(rule *Rule) *Route { return rule.To })
	routes = slices.Concat(routes, []*Route{s.Otherwise, s.Next, s.OnFailure, s.Unresolved}, s.Decisions)
	return slices.Clip(slices.DeleteFunc(routes, func(r *Route) bool { return r == nil }))
}

// A Route leads to a step, or is a bounded repeat. Its Path is its name in traces.
type Route struct {
	Place
	From *Step // nil for the start
	// Label tells it from its step's other routes: "next", "rule 2", or the name
	// of a gate's decision.
	Label string
	To    Target // for a repeat, where it returns to

	Repeat  bool
	Max     int
	AtLimit Target
	Per     Target // the step whose entry starts the count again, if any

	index             int // among all routes, which identifies it in a run's key
	counter           int // among repeats
	point, limitPoint *workflow.Point
}

// A Target is a step as a route names it.
type Target struct {
	Place
	Name string
	Step *Step
}

// A Rule is one arm of a decision.
type Rule struct {
	Place
	When *Condition
	To   *Route
}

// A Condition is a group of conditions, or a term that compares one field.
type Condition struct {
	Place
	Group   Group // empty for a term
	Members []*Condition

	FieldName string
	Field     *Field
	Op        Op
	Value     value.Value
}

// A Group says how many members of a condition must match.
type Group string

// The groups.
const (
	All Group = "all"
	Any Group = "any"
)

// walk visits a condition and everything in it.
func (c *Condition) walk(visit func(*Condition)) {
	if c == nil {
		return
	}
	visit(c)
	for _, member := range c.Members {
		member.walk(visit)
	}
}

// routes returns every route that the file writes.
func (g *Graph) routes() []*Route {
	routes := make([]*Route, 0, g.routesRead)
	if g.Start != nil {
		routes = append(routes, g.Start)
	}
	for _, s := range g.Steps {
		routes = append(routes, s.Routes()...)
	}
	return routes
}
