package explore

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow"
)

func (s *search) result(ctx context.Context) (*Result, error) {
	tallies := s.count()
	r := &Result{
		Gaps: s.allGaps(), Paths: new(big.Int), States: len(s.nodes) - len(s.endings),
		Reached: s.points(), Read: slices.Sorted(maps.Keys(s.read)),
	}
	s.outcomes(r, tallies)
	if !s.stopped {
		r.Untaken, r.Unreached = s.missed()
	}
	if s.options.Tour {
		r.Tour = s.tour(tallies)
	}
	invariants := s.options.Invariants
	if s.options.Authority != nil {
		invariants = append(slices.Clip(invariants), Invariant{Name: Authority})
	}
	for i, invariant := range invariants {
		verdict, err := s.verdict(ctx, tallies, i, invariant, r.Gaps)
		if err != nil {
			return nil, err
		}
		r.Verdicts = append(r.Verdicts, verdict)
	}
	return r, nil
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
			Paths: new(big.Int).Set(&t.paths), Example: s.pathOf(linksTo(tallies, t.cheapest)),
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

func (s *search) verdict(ctx context.Context, tallies []tally, i int, invariant Invariant, gaps []sample.Gap) (Verdict, error) {
	v := Verdict{Name: invariant.Name, Check: invariant.Check, Status: Holds}
	last, broken := s.cheapestEdge(tallies, func(m marking) bool { return m.broken.has(i) }, func(*node) int { return 0 })
	switch {
	case broken:
		path := s.pathOf(linksTo(tallies, last))
		if v.Counterexample = path.replay(ctx, &v, s.options.Authority); v.Status == Holds {
			return v, cmp.Or(context.Cause(ctx), fmt.Errorf("the search broke the invariant %s, but a plain run with the same "+
				"responses does not; the workflow or the invariant may depend on the exact text of a reply", v.Name))
		}
	case slices.ContainsFunc(gaps, func(gap sample.Gap) bool { return s.concerns(gap, invariant) }):
		v.Status = Unknown
	case invariant.Check != nil:
		if v.Reason = s.watcher.vacuity(i); v.Reason != "" {
			v.Status = Vacuous
		} else if s.watcher.quoted.has(i) {
			v.Reason = "of the workflow's own words; the replies that its text quotes were stand-ins"
		}
	}
	return v, nil
}

// concerns reports whether a gap leaves an invariant open. One that lies in
// another invariant does not.
func (s *search) concerns(gap sample.Gap, invariant Invariant) bool {
	at := func(i Invariant) bool { return i.Check != nil && i.Check.Pos == gap.Pos }
	return at(invariant) || !slices.ContainsFunc(s.options.Invariants, at)
}
