// Package rerun searches a workflow that cannot be forked or looked into, such as a
// program, by running it from the start for each path.
//
// Each request tells which responses it can have: it carries its own schema and
// tools, or spells out its choices. Two baselines give every request a plain
// response, and a path is a baseline with some responses changed. Paths run in
// order of fewest changes, up to a bound, so this finds faults and proves nothing.
//
// Start at search.go for the order of runs, and at menu.go for the responses.
package rerun

import (
	"context"
	"errors"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/search/explore"
	"github.com/rehearse/rehearse/internal/workflow"
)

var errOutOfTime = errors.New("the search ran out of time")

// Search makes every run of a [workflow.Rerunnable] that lies within its bound, or
// stops once each invariant is broken. An error means that an invariant reads what
// such a workflow cannot show, or that the context ended.
func Search(ctx context.Context, subject explore.Subject, options explore.Options) (*explore.Result, error) {
	w, ok := subject.Workflow.(workflow.Rerunnable)
	if !ok {
		return nil, errors.New("this kind of workflow is not searched by reruns")
	}
	for _, invariant := range options.Invariants {
		if err := invariant.Check.BeyondProgram(); err != nil {
			return nil, source.Errorf(invariant.Check.Pos, "%v", err)
		}
	}
	s := newSearch(w, subject, options)
	limited := ctx
	if options.Budget.Time > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeoutCause(ctx, options.Budget.Time, errOutOfTime)
		defer cancel()
	}
	s.walk(limited)
	for _, r := range s.rules {
		if r.witness != nil && ctx.Err() == nil {
			s.confirm(ctx, r) // even when the time is up, since a few runs now give an answer
		}
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return s.result(), nil
}
