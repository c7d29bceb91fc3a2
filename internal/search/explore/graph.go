package explore

import (
	"math"
	"math/big"
	"slices"
)

// A tally is what the paths from the start to one node add up to.
type tally struct {
	paths        big.Int
	fewest, most int // turns
	cheapest     link
}

// A link is the last edge of the cheapest path to a node, or the first edge of
// the cheapest path on from it.
type link struct {
	cost int
	node *node // nil at the start, to which no edge leads
	edge int
}

const (
	unreachable = math.MaxInt / 2
	stepCost    = 1 << 20
)

// cost makes a shorter path win, and among equally short ones the most ordinary.
func cost(n *node, edge int) int {
	e := &n.edges[edge]
	cost := stepCost + 4*int(e.kind)
	if e.lacksFile { // which ends a run early, but shows little
		cost += 16 * stepCost
	}
	if e.otherProps {
		cost += 2
	}
	if e.guessed {
		cost++
	}
	return cost
}

// runs returns how many of some runs take the edge.
func (e *edge) runs(all *big.Int) *big.Int {
	if e.share == nil {
		return all
	}
	// Two schemas for one reply can leave a remainder, and a path is at least one run.
	share, rest := new(big.Int).QuoRem(new(big.Int).Mul(all, e.share.times), e.share.within, new(big.Int))
	return share.Add(share, big.NewInt(int64(rest.Sign())))
}

// count walks the graph from the start. It forgets the path counts of inner
// nodes as it goes, since those can have thousands of digits.
func (s *search) count() []tally {
	tallies := make([]tally, len(s.nodes))
	for i := range tallies {
		tallies[i].fewest, tallies[i].cheapest.cost = unreachable, unreachable
	}
	first := &tallies[s.root.index]
	first.paths.SetInt64(1)
	first.fewest, first.cheapest.cost = 0, 0
	for _, n := range slices.Backward(s.nodes) {
		from, turns := &tallies[n.index], 0
		if n.turn {
			turns = 1
		}
		for i, e := range n.edges {
			if e.to == nil || from.cheapest.cost == unreachable {
				continue
			}
			to := &tallies[e.to.index]
			to.paths.Add(&to.paths, e.runs(&from.paths))
			to.fewest, to.most = min(to.fewest, from.fewest+turns), max(to.most, from.most+turns)
			if through := from.cheapest.cost + cost(n, i); through < to.cheapest.cost {
				to.cheapest = link{through, n, i}
			}
		}
		if n.end == nil {
			from.paths = big.Int{}
		}
	}
	return tallies
}

// linksTo returns the edges of the cheapest path that ends with last.
func linksTo(tallies []tally, last link) (links []link) {
	for l := last; l.node != nil; l = tallies[l.node.index].cheapest {
		links = append(links, l)
	}
	slices.Reverse(links)
	return links
}
