package flow

import (
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
)

// restarted returns the repeats that count per some step.
func (g *Graph) restarted() []*Route {
	return lists.Filter(g.routes(), func(r *Route) bool { return r.Per.Step != nil && r.To.Step != nil })
}

// endless returns those of some restarted repeats that a run can take for ever.
// plain holds the ways that are no repeat, and to says where each repeat returns.
//
// A repeat is bounded if no cycle holds both it and its per. That takes it out of
// all cycles, which may bound those that are nested in it.
func endless(plain [][]int, repeats []*Route, to func(*Route) *Step) []*Route {
	for knot := make([]int, len(plain)); len(repeats) > 0; {
		next := slices.Clone(plain)
		for _, r := range repeats {
			next[r.From.index] = append(slices.Clip(next[r.From.index]), to(r).index)
		}
		for i, component := range components(next) {
			for _, v := range component {
				knot[v] = i
			}
		}
		left := lists.Filter(repeats, func(r *Route) bool {
			return knot[to(r).index] == knot[r.From.index] && knot[r.Per.Step.index] == knot[r.From.index]
		})
		if len(left) == len(repeats) {
			return left
		}
		repeats = left
	}
	return nil
}

func (p *parser) lintRestarts() {
	repeats := p.restarted()
	if len(repeats) == 0 {
		return
	}
	for _, r := range endless(p.successors(false), repeats, func(r *Route) *Step { return r.To.Step }) {
		p.errorf(r.Per.Place, ruleUnboundedCycle,
			"this repeat can itself lead to %s, which starts its count again, so it is unbounded; name a step that only an outer repeat returns to", r.Per.Name)
	}
	for _, r := range repeats {
		if !p.order.leads(r.From, r.Per.Step) || !p.order.leads(r.Per.Step, r.From) {
			p.warnf(r.Per.Place, ruleNeverRestarted, "no loop holds both %s and %s, so per changes nothing; name a step of an outer loop, or remove it", r.From.Name, r.Per.Name)
		}
	}
}

// staysBounded reports whether every restarted repeat is still bounded when one of
// a route's targets names another step.
func (r *rerouter) staysBounded(route *Route, t *Target, to *Step) bool {
	if len(r.restartedRepeats) == 0 || r.effort < 0 {
		return true
	}
	r.effort -= len(r.Steps) * len(r.restartedRepeats)
	plain := r.successors(false)
	if !route.Repeat || t != &route.To {
		ways := plain[route.From.index]
		ways[slices.Index(ways, t.Step.index)] = to.index
	}
	return endless(plain, r.restartedRepeats, func(repeat *Route) *Step {
		if t == &repeat.To {
			return to
		}
		return repeat.To.Step
	}) == nil
}
