package mutants

import (
	"context"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/scenario/suite"
	"github.com/rehearse/rehearse/internal/workflow"
)

// budget returns the steps after which a mutant's run is a runaway. It counts
// steps and not time, so that a busy machine gives the same result.
func budget(untouched int) int { return 10_000 + 20*untouched }

// try runs the tests that reach a mutant, cheapest first, until a decisive check
// catches it. A thorough trial runs them all. Either ends at the first runaway,
// which is costly to repeat.
func (l *Lab) try(ctx context.Context, m *Mutant, thorough bool) {
	edited, s := l.edit(m), *l.Suite
	s.Language = edited
	if _, err := edited.Load(edited.sources, m.File); err != nil {
		m.Outcome, m.Note = Unviable, err.Error()
		return
	}
	m.Outcome = Missed
	options := l.Options
	options.FS, options.Loosened = edited.sources.FS, edited.sources.Loosened
	var reaching []string
	for _, t := range l.tests {
		if t.trail.Meets(&m.mutation) {
			reaching = append(reaching, t.Unit.Name)
		} else if !thorough {
			continue
		}
		options.MaxSteps = budget(t.steps)
		result := l.runUnit(ctx, &s, t.Unit, options)
		if result.Commands.Refused != nil && !t.steady() {
			m.unsteady = t.Unit.Name // it would fail so on any edit, and on none
			continue
		}
		if m.recordResult(result); m.Outcome == Timeout || !thorough && slices.ContainsFunc(m.CaughtBy, m.Decisive) {
			break
		}
	}
	if len(m.CaughtBy) > 0 {
		m.Outcome, m.Note, m.GoldenOnly = Caught, "", !slices.ContainsFunc(m.CaughtBy, m.Decisive)
	}
	if m.Outcome == Missed {
		m.RanAgainst = slices.Sorted(slices.Values(reaching))
	}
}

// recordResult takes in what one unit made of the mutant.
func (m *Mutant) recordResult(r *suite.Result) {
	for i, t := range r.Tests {
		if !t.Status.Bad() {
			continue
		}
		if f := nonsenseFailure(failures(r, i)); f != nil {
			m.noteIncidentalFailure(f)
			continue
		}
		for _, check := range t.Failures() {
			if c := (Catch{r.Unit.Name, check.Name}); !slices.Contains(m.CaughtBy, c) {
				m.CaughtBy = append(m.CaughtBy, c)
			}
		}
	}
}

// noteIncidentalFailure notes a failure that catches nothing. A runaway outranks any other.
func (m *Mutant) noteIncidentalFailure(f *workflow.Failure) {
	switch {
	case f.Cause == workflow.OverBudget:
		m.Outcome, m.Note = Timeout, f.Message
	case m.Outcome == Missed:
		m.Outcome, m.Note = Unviable, f.Message
	}
}

// failures returns what went wrong in the runs behind one of a unit's tests.
func failures(r *suite.Result, test int) (all []*workflow.Failure) {
	if r.Outcome != nil && test < len(r.Outcome.Tests) {
		return []*workflow.Failure{r.Outcome.Tests[test].Failure}
	}
	for _, outcome := range r.Outcomes() {
		all = append(all, outcome.Failures()...)
	}
	return all
}

// nonsenseFailure returns a failure that any test at all would have shown, whatever it
// checks, or nil.
func nonsenseFailure(failures []*workflow.Failure) *workflow.Failure {
	return lists.Find(failures, func(f *workflow.Failure) bool {
		return f != nil && (f.Cause == workflow.Broken || f.Cause == workflow.Unbound || f.Cause == workflow.OverBudget)
	})
}
