package explore

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/base/words"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow"
)

func (s *search) result(ctx context.Context) (*Result, error) {
	tallies := s.count()
	r := &Result{
		Gaps: s.gaps, Props: s.props.given(), Pinned: s.props.pinned, UnknownProps: s.props.unknown(), Assumptions: s.assumptions(),
		UpperBound: s.guessed, Paths: new(big.Int), States: len(s.nodes) - len(s.endings) - 1,
		Reached: s.points(), Read: slices.Sorted(maps.Keys(s.read)),
	}
	s.outcomes(ctx, r, tallies)
	if r.Complete() {
		r.Untaken, r.Unreached = s.missed()
	}
	if s.options.Tour {
		r.Tour = s.tour(ctx, tallies)
	}
	invariants := s.options.Invariants
	if s.options.Authority != nil {
		invariants = append(slices.Clip(invariants), Invariant{Name: Authority})
	}
	for i, invariant := range invariants {
		r.Verdicts = append(r.Verdicts, s.verdict(ctx, tallies, i, invariant))
	}
	return r, context.Cause(ctx)
}

func (s *search) outcomes(ctx context.Context, r *Result, tallies []tally) {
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
			Paths: new(big.Int).Set(&t.paths), Example: s.pathOf(ctx, linksTo(tallies, t.cheapest)),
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

// assumptions says in words what the search has held fixed.
func (s *search) assumptions() []string {
	all := map[sample.Level][]string{
		sample.Valid:  {"no turn or command crashes, and each response fits the first schema that parses it (--classes valid)"},
		sample.Repair: {"no turn or command crashes, each answer fits its schema, and each reply fits the first that parses it or is not JSON (--classes repair)"},
	}[s.options.Classes]
	for name, v := range s.props.given().All() {
		all = append(all, fmt.Sprintf("the prop %s is %s", name, words.Excerpt(value.JSON(v), 60)))
	}
	if len(s.read) > 0 {
		all = append(all, "the files that it reads are as they are now")
	}
	return append(all, "no response makes the run pass a limit")
}

// verdict says holds only if no edge may break the rule, and nothing was left out.
func (s *search) verdict(ctx context.Context, tallies []tally, rule int, invariant Invariant) Verdict {
	v := Verdict{Name: invariant.Name, Check: invariant.Check, Status: Holds}
	last, suspect := s.cheapestEdge(tallies, func(m marking) bool { return m.broken.has(rule) }, func(*node) int { return 0 })
	gap, open := s.watcher.gaps[rule]
	switch {
	case suspect:
		s.refute(ctx, &v, rule, linksTo(tallies, last))
	case len(s.gaps) > 0:
		v.Status, v.Reason = Unknown, source.Errorf(s.gaps[0].Pos, "%s", s.gaps[0].Reason).Error()
	case open:
		v.Status, v.Reason, v.LeftToLiveRuns = Unknown, source.Errorf(gap.Pos, "%s", gap.Reason).Error(), v.Check == nil
	case v.Check == nil:
	case s.watcher.mistake(rule) != nil:
		v.Status, v.Reason = Threw, s.watcher.mistake(rule).Error()
	case s.watcher.vacuity(rule) != "":
		v.Status, v.Reason = Vacuous, s.watcher.vacuity(rule)
	}
	return v
}
