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
	ways map[source.Pos][]way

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
	survey := &Survey{atlas: a, ways: map[source.Pos][]way{}, probes: map[*edge]*probe{}}
	marked := a.edges(func(e *edge) bool { return e.marking != 0 })
	slices.SortStableFunc(marked, byCost)
	var found bitset
	for _, l := range marked {
		for id := range a.marks(l.taken()).points.without(found) {
			survey.ways[points[id].Pos] = append(survey.ways[points[id].Pos], way{l, points[id], id})
		}
		found = found.union(a.marks(l.taken()).points)
	}
	return survey, nil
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

// turnings lists the edges on which a run first gets to a mutant, and those after them.
// Of a loosened schema only those count whose response is validated.
func (s *Survey) turnings(m *workflow.Mutation) (links []link) {
	add := func(n *node, before int, wanted func(*edge) bool) {
		validates := slices.ContainsFunc(n.edges, func(e edge) bool { return sample.Kind(e.kind) == sample.Unusable && wanted(&e) })
		for i := range n.edges {
			if e := &n.edges[i]; wanted(e) && (m.Loosened == nil || validates && sample.Kind(e.kind) <= sample.Unusable) {
				links = append(links, link{before + cost(n, i), n, i})
			}
		}
	}
	for _, w := range s.ways[m.Reach] {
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
