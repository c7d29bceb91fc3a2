package explore

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/providers"
)

// The limits of looking past gaps.
const (
	maxSequels        = 120
	sequelTransitions = 2000
)

// sequels yields searches that go on past the gaps of this one, and past theirs.
// Each has real responses as far as a gap, so it covers just a few runs: it can
// find a witness, but proves nothing.
func (a *atlas) sequels(ctx context.Context) iter.Seq[*atlas] {
	return func(yield func(*atlas) bool) {
		if !a.stopped && a.options.Budget.Horizon == 0 {
			a.eachSequel(ctx, new(maxSequels), 24, yield)
		}
	}
}

// eachSequel tries up to width sets of responses for each of a few routes to a gap.
func (a *atlas) eachSequel(ctx context.Context, left *int, width int, yield func(*atlas) bool) bool {
	cut := a.edges(func(e *edge) bool { return e.to == nil })
	for l := range a.leads(ctx, toTheEnd(a.routes(cut, 1+width/4)), noRule) {
		if l.vary == nil {
			l.varyAll()
		}
		n := 0
		for path := range a.paths(ctx, l, quickEffort) {
			if *left--; *left < 0 {
				return false
			}
			next := a.after(ctx, path)
			if next == nil {
				break
			}
			deeper := !next.stopped && len(next.script) > len(a.script) || a.script == nil && !next.stopped
			if !yield(next) || deeper && !next.eachSequel(ctx, left, 1, yield) {
				return false
			}
			if n++; n == width {
				break
			}
		}
	}
	return ctx.Err() == nil
}

// after searches the runs that begin as a path does.
func (a *atlas) after(ctx context.Context, path *Path) *atlas {
	subject, options := path.subject, a.options
	subject.Props = value.ObjectAt(a.props.contract.FillDefaults(path.Props))
	options.Progress, options.Budget.Transitions = nil, min(options.Budget.Transitions, sequelTransitions)
	next := newSearch(options, subject)
	next.script = append([]sample.Class{}, path.Responses...)
	if next.run(ctx) != nil {
		return nil
	}
	return next.atlas()
}

// scripted returns a response that is known.
func scripted(class sample.Class, from sym.Source) response {
	return response{
		kind: class.Kind, err: failureOf(class),
		text: sym.Quote(class.Text, from), stderr: sym.Quote(class.Stderr, from), exitCode: sym.Quote(float64(class.ExitCode), from),
	}
}

// failureOf returns the error with which a response ends its call, or nil.
func failureOf(class sample.Class) error {
	switch {
	case class.Kind == sample.Silence:
		return providers.Suspend("the question has no answer")
	case class.Kind != sample.Failure:
		return nil
	}
	return errors.New(cmp.Or(class.Error, "it failed"))
}
