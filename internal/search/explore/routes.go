package explore

import (
	"cmp"
	"iter"
	"slices"

	"github.com/rehearse/rehearse/internal/search/sample"
)

// A route is some edges in a row, from the start. The search has taken each, but
// it may be that no run takes them all.
type route []link

// An atlas finds routes in the graph of a finished search.
type atlas struct {
	*search
	tallies []tally
	into    [][]link // by node; built when the cheapest route to some edge will not do
	ahead   []link   // see [atlas.onward]
}

func (s *search) atlas() *atlas { return &atlas{search: s, tallies: s.count()} }

func (l link) taken() *edge { return &l.node.edges[l.edge] }

func (s *search) marks(e *edge) marking {
	if e.marking == 0 {
		return marking{}
	}
	return s.markings[e.marking-1]
}

// edges returns those that are wanted, each with the cost of the cheapest route
// that ends with it.
func (a *atlas) edges(wanted func(*edge) bool) (found []link) {
	for _, n := range slices.Backward(a.nodes) {
		if before := a.tallies[n.index].cheapest.cost; before < unreachable {
			for i := range n.edges {
				if wanted(&n.edges[i]) {
					found = append(found, link{before + cost(n, i), n, i})
				}
			}
		}
	}
	return found
}

func byCost(a, b link) int { return cmp.Compare(a.cost, b.cost) }

// routes yields up to most routes that end with one of some edges. The cheapest
// take turns with the cheapest of each length, since all the short ones may fail
// for one reason, such as a sum that needs more rounds.
func (a *atlas) routes(last []link, most int) iter.Seq[route] {
	return func(yield func(route) bool) {
		const cheapestFirst = 4
		slices.SortStableFunc(last, byCost)
		longer := slices.CompactFunc(slices.Clone(last), func(x, y link) bool { return x.cost/stepCost == y.cost/stepCost })
		var seen []route
		offer := func(r route) bool {
			if slices.ContainsFunc(seen, r.equal) {
				return true
			}
			seen = append(seen, r)
			return yield(r) && len(seen) < most
		}
		for r := range a.cheapestRoutes(last[:min(len(last), most)]) {
			if !offer(r) {
				return
			}
			if len(seen) >= cheapestFirst && len(longer) > 0 {
				if !offer(linksTo(a.tallies, longer[0])) {
					return
				}
				// Far more lengths than turns are thinned out, down to the longest.
				longer = longer[max(1, 2*len(longer)/(most-len(seen)+2)):]
			}
		}
		for _, l := range longer {
			if !offer(linksTo(a.tallies, l)) {
				return
			}
		}
	}
}

func (r route) equal(other route) bool {
	return slices.EqualFunc(r, other, func(a, b link) bool { return a.node == b.node && a.edge == b.edge })
}

// cheapestRoutes yields every route that ends with one of some edges, in order of
// cost. Each is a cheapest route up to some edge, and then the tail of an earlier one.
func (a *atlas) cheapestRoutes(last []link) iter.Seq[route] {
	type detour struct {
		link // with the cost of the whole route
		tail route
	}
	return func(yield func(route) bool) {
		var open []detour
		for _, l := range last {
			open = append(open, detour{link: l})
		}
		for len(open) > 0 {
			d := open[0]
			head := linksTo(a.tallies, d.link)
			whole := slices.Concat(head, d.tail)
			if open = open[1:]; !yield(whole) {
				return
			}
			for i := 1; i < len(head); i++ {
				usual := head[i-1]
				for _, other := range a.linksInto(head[i].node) {
					if other.node != usual.node || other.edge != usual.edge {
						other.cost += d.cost - usual.cost
						open = append(open, detour{other, whole[i:]})
					}
				}
			}
			const mostOpen = 256
			slices.SortStableFunc(open, func(x, y detour) int { return byCost(x.link, y.link) })
			open = open[:min(len(open), mostOpen)]
		}
	}
}

func (a *atlas) linksInto(n *node) []link {
	if a.into == nil {
		a.into = make([][]link, len(a.nodes))
		for _, l := range a.edges(func(e *edge) bool { return e.to != nil && e.to.end == nil }) {
			to := l.taken().to.index
			a.into[to] = append(a.into[to], l)
		}
	}
	return a.into[n.index]
}

// wholeRoutes yields routes that pass a wanted edge and go on to an end, each with
// the number of its edges up to and including that one.
func (a *atlas) wholeRoutes(wanted func(*edge) bool, most int) iter.Seq2[route, int] {
	return func(yield func(route, int) bool) {
		onward := a.onward()
		through := a.edges(func(e *edge) bool { return e.to != nil && onward[e.to.index].cost < unreachable && wanted(e) })
		for i, l := range through {
			through[i].cost += onward[l.taken().to.index].cost
		}
		for r := range a.routes(through, most) {
			passed := len(r)
			for n := r[passed-1].taken().to; n.end == nil; n = onward[n.index].taken().to {
				r = append(slices.Clip(r), onward[n.index])
			}
			if !yield(r, passed) {
				return
			}
		}
	}
}

// onward returns for each node the first edge of its cheapest way to an end. A
// whole run is there to be read, so it is not cut short by a needless failure.
func (a *atlas) onward() []link {
	if a.ahead != nil {
		return a.ahead
	}
	const oddity = stepCost << 8
	a.ahead = make([]link, len(a.nodes))
	for _, n := range a.nodes {
		if n.end != nil {
			continue
		}
		a.ahead[n.index].cost = unreachable
		for i, e := range n.edges {
			if e.to == nil {
				continue
			}
			through := cost(n, i) + a.ahead[e.to.index].cost
			if sample.Kind(e.kind) != sample.Ordinary {
				through += oddity
			}
			if through < a.ahead[n.index].cost {
				a.ahead[n.index] = link{through, n, i}
			}
		}
	}
	return a.ahead
}
