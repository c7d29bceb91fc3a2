package explore

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/providers"
)

// The limits of looking past gaps.
const (
	maxSequels        = 300
	sequelTransitions = 2000   // in each
	allTransitions    = 20_000 // in all of them
	maxOpenings       = 60     // ways past one gap
)

// sequels yields searches that go on past the gaps of this one, and past theirs.
// Each has real responses as far as a gap, so it covers just a few runs: it can
// find a witness, but proves nothing.
func (a *atlas) sequels(ctx context.Context) iter.Seq[*atlas] {
	return func(yield func(*atlas) bool) {
		if a.stopped || a.options.Budget.Horizon > 0 {
			return
		}
		left, transitions := maxSequels, min(allTransitions, a.options.Budget.Transitions)
		// descend passes one gap, and then each later one in the way that pick numbers.
		descend := func(path *Path, pick func(depth int) int) bool {
			for at, depth := a, 1; path != nil; depth++ {
				next := at.after(ctx, path)
				if next == nil {
					return false
				}
				if left, transitions = left-1, transitions-next.transitions; !yield(next) || left <= 0 || transitions <= 0 {
					return false
				}
				if path = nil; !next.stopped && (at == a || len(next.script) > len(at.script)) {
					if paths := next.openings(ctx, 1, pick(depth)+1); paths != nil {
						path = paths[len(paths)-1].path
					}
				}
				at = next
			}
			return true
		}
		const routes = 4
		for _, o := range a.openings(ctx, routes, maxOpenings) {
			// Rounds that all go alike, and then only the first two.
			if !descend(o.path, func(int) int { return o.number }) || o.number > 0 && !descend(o.path, func(depth int) int { return o.number * max(0, 2-depth) }) {
				return
			}
		}
	}
}

// An opening is a path to a gap, and its number among those along the same route.
type opening struct {
	path   *Path
	number int
}

// openings returns up to n paths that lead to a gap, from some of the routes there.
func (a *atlas) openings(ctx context.Context, routes, n int) []opening {
	var each [][]opening
	for l := range a.leads(ctx, toTheEnd(a.routes(a.edges(func(e *edge) bool { return e.to == nil }), routes)), noRule) {
		if l.vary == nil {
			l.varyAll()
		}
		var paths []opening
		for path := range a.paths(ctx, l, quickEffort) {
			if paths = append(paths, opening{path, len(paths)}); len(paths) == n {
				break
			}
		}
		// The plainest route gets the most tries.
		each, n = append(each, paths), max(1, n/4)
	}
	return lists.Interleave(each...)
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
