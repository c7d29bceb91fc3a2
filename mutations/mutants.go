package mutations

import (
	"context"

	"github.com/rehearse/rehearse/internal/evidence/mutants"
)

// A Report lists generated mutants, and scores the tests by them.
type Report struct {
	Mutants []Mutant
	// Score is the percentage caught of those caught or missed; nil if none is.
	Score *float64
	// Stale describes each ignore of the project file that excuses nothing.
	Stale []string
}

// A Mutant is a document with one generated fault, and what became of it.
type Mutant struct {
	Name         string // "FILE:LINE:COLUMN OPERATOR"
	File         string // a slash path from the project's root
	Line, Column int    // where the edit starts, from 1
	Operator     string
	// Replacement takes the place of Original, and is empty if that is removed.
	Original, Replacement string

	Outcome Outcome
	// CaughtBy lists the failed checks of the tests that ran. Unless the run is
	// thorough, those end with the first test that fails by more than its golden, or
	// for a rewording with the first that fails at all.
	CaughtBy []Catch
	// GoldenOnly says that nothing but goldens caught it. It is false for a
	// rewording, which is what goldens are there to catch.
	GoldenOnly bool
	// Reached says that some test gets to the edit.
	Reached bool
	// Note says why it has its outcome, unless it is caught.
	Note string
}

// A Catch is a check that a mutant fails.
type Catch struct{ Test, Check string }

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

// ErrRed is the error of [Mutants] if the tests fail with no edit at all.
var ErrRed = mutants.ErrRed

// Mutants generates faults in the documents of the project that holds dir, and
// runs the tests that reach each. Where none fails, it searches for a path on
// which the fault shows. A missed mutant is a result, and no error.
func Mutants(ctx context.Context, dir string, options Options) (*Report, error) {
	r, err := open(ctx, dir, options)
	if err != nil {
		return nil, err
	}
	tried, err := r.Mutants(ctx)
	if err != nil {
		return nil, err
	}
	report := &Report{Score: tried.Score, Stale: tried.Stale}
	for _, m := range tried.Mutants {
		report.Mutants = append(report.Mutants, newMutant(m))
	}
	return report, nil
}

func newMutant(m *mutants.Mutant) Mutant {
	var catches []Catch
	for _, c := range m.CaughtBy {
		catches = append(catches, Catch(c))
	}
	return Mutant{
		Name: m.Name(), File: m.File, Line: m.Line, Column: m.Column,
		Operator: m.Operator, Original: m.Original, Replacement: m.Replacement,
		Outcome: Outcome(m.Outcome), CaughtBy: catches, GoldenOnly: m.GoldenOnly, Reached: m.Reached, Note: m.Note,
	}
}
