package diagram

import (
	"cmp"
	"slices"

	"github.com/rehearse/rehearse/internal/workflow"
)

// A layout is an outline with a place for everything. x is 0 on the middle line.
type layout struct {
	nodes []*node
	edges []*edge
	rows  []*row

	left, right, height int
}

type node struct {
	workflow.Node
	text text
	out  []*edge
	row  *row
	// place is its position in its row, from the left.
	place int

	above, below []*edge // the edges from the row above, and to the row below
	sides        [2][]*port
	entries      [2]*port // all edges that arrive on one side share a port and a lane

	x, y, w, h int // x and y are its centre
}

type edge struct {
	workflow.Edge
	from, to *node
	text     text
	exit     *port // nil if it leads straight down to the next row

	at         point // the centre of its label
	line, head string
}

type row struct {
	index int
	nodes []*node
	// An edge from above is level with the row's tracks at top, and one that
	// leaves is clear of its labels and tracks at bottom.
	top, bottom int
}

func arrange(outline workflow.Outline) *layout {
	l := &layout{}
	byID := make(map[string]*node, len(outline.Nodes))
	for _, n := range outline.Nodes {
		byID[n.ID] = &node{Node: n, text: nodeFont().wrap(n.Label)}
		l.nodes = append(l.nodes, byID[n.ID])
	}
	for _, e := range outline.Edges {
		if from, to := byID[e.From], byID[e.To]; from != nil && to != nil {
			drawn := &edge{Edge: e, from: from, to: to, text: edgeFont().wrap(e.Label)}
			from.out, l.edges = append(from.out, drawn), append(l.edges, drawn)
		}
	}
	l.rank()
	l.attach()
	l.order()
	l.place()
	l.route()
	return l
}

// rank puts each node one row below the lowest that leads to it. What the start
// does not lead to goes underneath, in reading order.
func (l *layout) rank() {
	seen := make(map[*node]bool, len(l.nodes))
	ranks := make(map[*node]int, len(l.nodes))
	for _, root := range l.nodes {
		if seen[root] {
			continue
		}
		ranks[root] = len(l.rows)
		for _, n := range slices.Backward(postorder(root, seen, nil)) {
			if ranks[n] == len(l.rows) {
				l.rows = append(l.rows, &row{index: len(l.rows)})
			}
			n.row = l.rows[ranks[n]]
			for _, e := range n.out {
				if !e.Repeat && e.to.row == nil {
					ranks[e.to] = max(ranks[e.to], ranks[n]+1)
				}
			}
		}
	}
	for _, n := range l.nodes {
		n.row.nodes = append(n.row.nodes, n)
	}
}

func postorder(n *node, seen map[*node]bool, done []*node) []*node {
	seen[n] = true
	for _, e := range n.out {
		if !e.Repeat && !seen[e.to] {
			done = postorder(e.to, seen, done)
		}
	}
	return append(done, n)
}

// order sorts each row so that few edges cross: a node goes under those that
// lead to it, and towards the side on which it has edges.
func (l *layout) order() {
	for _, r := range l.rows {
		under := make(map[*node]float64, len(r.nodes))
		for _, n := range r.nodes {
			for _, e := range n.above {
				under[n] += float64(e.from.place) / float64(len(n.above))
			}
		}
		lean := func(n *node) int { return min(len(n.sides[right]), 1) - min(len(n.sides[left]), 1) }
		slices.SortStableFunc(r.nodes, func(a, b *node) int {
			return cmp.Or(cmp.Compare(under[a], under[b]), lean(a)-lean(b))
		})
		for i, n := range r.nodes {
			n.place = i
		}
	}
	for _, n := range l.nodes {
		slices.SortStableFunc(n.below, func(a, b *edge) int { return a.to.place - b.to.place })
	}
}
