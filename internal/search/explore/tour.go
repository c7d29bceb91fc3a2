package explore

import (
	"context"

	"github.com/rehearse/rehearse/internal/search/sample"
	"github.com/rehearse/rehearse/internal/workflow"
)

// tour returns whole paths that between them reach every point that any path does.
func (s *search) tour(ctx context.Context, tallies []tally) (stops []Stop) {
	onward := s.onward()
	rest := func(n *node) int {
		if n == nil {
			return unreachable
		}
		return onward[n.index].cost
	}
	var covered bitset
	for id, point := range s.points() {
		if covered.has(id) || point.Kind == workflow.NodePoint {
			continue
		}
		through, found := s.cheapestEdge(tallies, func(m marking) bool { return m.points.has(id) }, rest)
		if !found {
			continue
		}
		links := linksTo(tallies, through)
		for n := s.edgeOf(through).to; n.end == nil; n = s.edgeOf(onward[n.index]).to {
			links = append(links, onward[n.index])
		}
		for _, l := range links {
			if e := s.edgeOf(l); e.marking != 0 {
				covered = covered.union(s.markings[e.marking-1].points)
			}
		}
		if path := s.pathOf(ctx, links); path != nil {
			stops = append(stops, Stop{point, path})
		}
	}
	return stops
}

func (s *search) edgeOf(l link) edge {
	return l.node.edges[l.edge]
}

// onward returns for each node the first edge of its cheapest way to an end. A
// tour is there to be read, so a run is not cut short by a needless failure.
func (s *search) onward() []link {
	const oddity = 1 << 24
	links := make([]link, len(s.nodes))
	for _, n := range s.nodes {
		if n.end != nil {
			continue
		}
		links[n.index].cost = unreachable
		for i, e := range n.edges {
			if e.to == nil {
				continue
			}
			through := cost(n, i) + links[e.to.index].cost
			if sample.Kind(e.kind) != sample.Ordinary {
				through += oddity
			}
			if through < links[n.index].cost {
				links[n.index] = link{through, n, i}
			}
		}
	}
	return links
}
