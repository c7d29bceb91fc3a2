package explore

import (
	"context"
	"slices"
	"sync"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A Survey is one search of a workflow that serves all its mutants. Most show in a run
// that takes the shortest way to the edit and then turns off, and trying those few runs
// costs far less than a [Compare]. It can find a difference, but never prove that there
// is none. It is safe for concurrent use.
type Survey struct {
	ways []way // in order of position

	mu     sync.Mutex
	atlas  *atlas
	probes map[*edge]*probe // the latest few: mutants come in order of position
}

// A way is the last edge of the cheapest route to a point.
type way struct {
	link
	point workflow.Point
	id    int
}

// A probe is an ordinary run that is meant to take some edge.
type probe struct {
	*Run
	lead *lead
	step int // the number of the response with which it does
}

// The limits of a survey.
const (
	mostTurnings = 16 // edges that are tried for one point
	mostProbes   = 64 // that are kept
)

// NewSurvey searches a workflow within a budget.
func NewSurvey(ctx context.Context, subject Subject, options Options) (*Survey, error) {
	if !forkable(subject.Workflow) {
		return nil, ErrNotForkable
	}
	s := newSearch(options, subject)
	s.marksAllPoints = true
	if err := s.run(ctx); err != nil {
		return nil, err
	}
	a, points := s.atlas(), s.points()
	survey := &Survey{atlas: a, probes: map[*edge]*probe{}}
	marked := a.edges(func(e *edge) bool { return e.marking != 0 })
	slices.SortStableFunc(marked, byCost)
	var found bitset
	for _, l := range marked {
		for id := range a.marks(l.taken()).points.without(found) {
			survey.ways = append(survey.ways, way{l, points[id], id})
		}
		found = found.union(a.marks(l.taken()).points)
	}
	slices.SortStableFunc(survey.ways, func(a, b way) int { return a.point.Pos.Compare(b.point.Pos) })
	return survey, nil
}

// waysAt returns the ways to the points at a position, and the last before those.
func (s *Survey) waysAt(pos source.Pos) (at []way, before *way) {
	first, _ := slices.BinarySearchFunc(s.ways, pos, func(w way, pos source.Pos) int { return w.point.Pos.Compare(pos) })
	end := first
	for end < len(s.ways) && s.ways[end].point.Pos == pos {
		end++
	}
	if first > 0 && s.ways[first-1].point.Pos.File == pos.File {
		before = &s.ways[first-1]
	}
	return s.ways[first:end], before
}

// Show returns a path on which a mutant differs from the original, or nil. Unless a
// whole one is asked for, it may stop just after the edit. maxSteps is as for [RunSet.Differing].
func (s *Survey) Show(ctx context.Context, m *workflow.Mutation, edited workflow.Workflow, whole bool, maxSteps func(untouched int) int) *Path {
	differs := func(run *Run) bool {
		return NewRunSet(run).Differing(ctx, edited, maxSteps(run.Outcome.Steps), []int{0}) != nil && ctx.Err() == nil
	}
	for _, l := range s.turnings(m) {
		run := lists.Find(s.runs(ctx, l, m, false, whole), differs)
		if run != nil && whole && run.cutShort {
			run = lists.Find(s.runs(ctx, l, m, true, whole), func(run *Run) bool { return !run.cutShort && differs(run) })
		}
		if run != nil {
			return run.Path
		}
	}
	return nil
}

// DiffersNearby compares a mutant with the original on the paths that take the shortest way
// to the edit and go on for a few responses. That finds the differences which need a
// particular value, at a cost that does not grow with what comes after.
func (s *Survey) DiffersNearby(ctx context.Context, m *workflow.Mutation, edited workflow.Workflow) bool {
	const (
		behind, ahead = 2, 4 // responses
		transitions   = 2000
	)
	ways, near := s.waysAt(m.Reach)
	if len(ways) > 0 {
		near = &ways[0]
	} else if near == nil || len(s.atlas.gaps) == 0 { // else the survey ran out, perhaps just short of it
		return false
	}
	s.mu.Lock()
	p := s.probe(ctx, near.link, false)
	s.mu.Unlock()
	if p == nil {
		return false
	}
	subject, options, script := p.Path.subject, s.atlas.options, p.Path.Responses[:max(0, len(p.Path.Responses)-behind)]
	subject.Props = p.Path.Props
	options.Budget = Budget{Transitions: len(script) + transitions, Horizon: len(script) + behind + ahead}
	c, err := compare(ctx, subject, edited, options, false, script)
	return err == nil && c.Differs
}

// turnings lists the edges on which a run first gets to a mutant, and those after them.
// Of a loosened schema only those count whose response is validated, as far as
// the survey got.
func (s *Survey) turnings(m *workflow.Mutation) (links []link) {
	add := func(n *node, before int, wanted func(*edge) bool) {
		validates := s.atlas.stopped || slices.ContainsFunc(n.edges, func(e edge) bool { return sample.Kind(e.kind) == sample.Unusable && wanted(&e) })
		for i := range n.edges {
			if e := &n.edges[i]; wanted(e) && (m.Loosened == nil || validates && sample.Kind(e.kind) <= sample.Unusable) {
				links = append(links, link{before + cost(n, i), n, i})
			}
		}
	}
	ways, _ := s.waysAt(m.Reach)
	for _, w := range ways {
		if m.ReachedBy(w.point) {
			add(w.node, w.cost-cost(w.node, w.edge), func(e *edge) bool { return s.atlas.marks(e).points.has(w.id) })
			if next := w.taken().to; next != nil {
				add(next, w.cost, func(*edge) bool { return true })
			}
		}
	}
	slices.SortStableFunc(links, byCost)
	return links[:min(len(links), mostTurnings)]
}

// runs returns those to try on a mutant by way of an edge. For a loosened schema they
// break the lost constraint: alone, and before that with all its like if broad is set.
func (s *Survey) runs(ctx context.Context, l link, m *workflow.Mutation, whole, broad bool) (runs []*Run) {
	s.mu.Lock()
	p := s.probe(ctx, l, whole)
	var breaches []sample.Class
	if p != nil && m.Loosened != nil && p.step > 0 && p.step <= len(p.Path.Responses) {
		breaches = p.lead.solution.Breaches(p.step, p.lead.exchanges[p.step-1].text.Input().Name, m.Loosened.Pointer, broad)
	}
	s.mu.Unlock()
	if p != nil && m.Loosened == nil {
		return []*Run{p.Run}
	}
	return lists.Map(breaches, func(breach sample.Class) *Run { return p.Path.with(p.step-1, breach).Replay(ctx) })
}

// probe returns a run that ends with an edge or, if it is whole, goes on from there.
// It returns nil if none is found at a glance.
func (s *Survey) probe(ctx context.Context, l link, whole bool) (p *probe) {
	if p, known := s.probes[l.taken()]; known && !whole {
		return p
	}
	a := s.atlas
	routes := toTheEnd(slices.Values([]route{linksTo(a.tallies, l)}))
	if whole {
		routes = a.wholeRoutes(func(e *edge) bool { return e == l.taken() }, 1)
	}
	for r, passed := range routes {
		for _, lead := range a.retrace(ctx, r, noRule, passed) {
			for path := range a.paths(ctx, lead, quickEffort) {
				p = &probe{path.Replay(ctx), lead, passed - 1}
				break
			}
		}
	}
	if !whole {
		if len(s.probes) == mostProbes {
			clear(s.probes)
		}
		s.probes[l.taken()] = p
	}
	return p
}
