package explore

import (
	"cmp"
	"context"
	"maps"
	"math/big"
	"slices"

	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/trace"
)

func (a *atlas) result(ctx context.Context) *Result {
	s := a.search
	r := &Result{
		Gaps: s.gaps, Props: s.props.given(), Pinned: s.props.pinned, UnknownProps: s.props.unknown(), Assumptions: s.assumptions(),
		UpperBound: s.guessed, Paths: new(big.Int), States: len(s.nodes) - len(s.endings) - 1,
		Reached: s.points(), Listed: s.listed, Read: slices.Sorted(maps.Keys(s.read)),
	}
	s.outcomes(r, a.tallies)
	if r.Complete() {
		r.Untaken, r.Unreached = s.missed()
	}
	invariants := s.options.Invariants
	if s.options.Authority != nil {
		invariants = append(slices.Clip(invariants), Invariant{Name: Authority})
	}
	for i, invariant := range invariants {
		r.Verdicts = append(r.Verdicts, a.verdict(ctx, i, invariant))
	}
	if s.options.Tour {
		r.Tour = a.tour(ctx)
	}
	finishing := slices.IndexFunc(r.Outcomes, func(o Outcome) bool { return o.Status == trace.Done })
	for i := range r.Outcomes {
		o := &r.Outcomes[i]
		if i < s.options.Examples || i == finishing && s.options.Examples > 0 {
			o.Example = a.example(ctx, o.node)
		}
		o.node = nil
	}
	return r
}

func (s *search) outcomes(r *Result, tallies []tally) {
	for _, n := range s.nodes {
		t := &tallies[n.index]
		if n.end == nil || t.paths.Sign() == 0 {
			continue
		}
		if len(r.Outcomes) == 0 || t.fewest < r.FewestTurns {
			r.FewestTurns = t.fewest
		}
		r.MostTurns = max(r.MostTurns, t.most)
		r.Paths.Add(r.Paths, &t.paths)
		r.Outcomes = append(r.Outcomes, Outcome{
			Status: n.end.status, Summary: n.end.summary, Failure: n.end.failure,
			Paths: new(big.Int).Set(&t.paths), node: n,
		})
	}
	slices.SortStableFunc(r.Outcomes, func(a, b Outcome) int {
		return cmp.Or(b.Paths.Cmp(a.Paths), cmp.Compare(a.Status, b.Status), cmp.Compare(a.Summary, b.Summary))
	})
}

// points returns those that the search has reached, in order of discovery.
func (s *search) points() []workflow.Point {
	points := make([]workflow.Point, len(s.reached))
	for point, id := range s.reached {
		points[id] = *point
	}
	return points
}

func (s *search) missed() (untaken, unreached []workflow.Point) {
	taken := map[workflow.Point]bool{}
	for point := range s.reached {
		taken[*point] = true
	}
	for _, point := range workflow.Points(s.runners[0].subject.Workflow) {
		switch {
		case taken[point]:
		case point.Kind == workflow.BranchPoint || point.Kind == workflow.LoopExitPoint:
			untaken = append(untaken, point)
		default:
			unreached = append(unreached, point)
		}
	}
	return untaken, unreached
}
