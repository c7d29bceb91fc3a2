package diagram

import (
	"cmp"
	"slices"
)

// Distances, in pixels.
const (
	margin    = 12
	nodeGap   = 24 // between neighbours in a row
	rowGap    = 28
	spacing   = 12 // between parallel lines
	stub      = 14 // of line that shows between a node and a label
	minWidth  = 128
	minHeight = 46
)

// A side is where the edges run that do not lead to the next row.
type side int

const (
	left  side = iota // back to an earlier row
	right             // on to a later one
)

func (s side) sign() int { return int(s)*2 - 1 }

// A port is where a line meets the side of a node.
type port struct {
	node *node
	side side
	edge *edge // the one that leaves here; nil for an entry
	y    int
	// If a neighbour is in the way, the line turns at gutter (an x) and passes it
	// on track (a y).
	gutter, track int
}

func (p *port) blocked() bool {
	if p.side == left {
		return p.node.place > 0
	}
	return p.node.place < len(p.node.row.nodes)-1
}

// downward reports whether the line passes below its row when it is blocked.
func (p *port) downward() bool { return p.edge != nil && p.side == right }

func (p *port) height() int {
	if p.edge == nil || p.edge.Label == "" {
		return 18
	}
	return p.edge.labelBox().h + 4
}

type (
	point struct{ x, y int }
	box   struct{ x, y, w, h int }
)

func (e *edge) labelBox() box {
	w, h := e.text.width+10, e.text.height+4
	return box{e.at.x - w/2, e.at.y - h/2, w, h}
}

// attach decides where each edge leaves and arrives.
func (l *layout) attach() {
	for _, e := range l.edges {
		s := left
		switch drop := e.to.row.index - e.from.row.index; {
		case drop == 1:
			e.from.below, e.to.above = append(e.from.below, e), append(e.to.above, e)
			continue
		case drop > 1:
			s = right
		}
		e.exit = &port{node: e.from, side: s, edge: e}
		e.from.sides[s] = append(e.from.sides[s], e.exit)
		if e.to.entries[s] == nil {
			e.to.entries[s] = &port{node: e.to, side: s}
		}
	}
	for _, n := range l.nodes {
		for s, entry := range n.entries {
			// With the farthest target first on the right and last on the left, lines nest.
			slices.SortStableFunc(n.sides[s], func(a, b *port) int { return cmp.Compare(b.edge.to.row.index, a.edge.to.row.index) })
			switch {
			case entry != nil && side(s) == left:
				n.sides[s] = append(n.sides[s], entry)
			case entry != nil:
				n.sides[s] = slices.Insert(n.sides[s], 0, entry)
			}
		}
	}
}

func (l *layout) place() {
	y := margin
	for i, r := range l.rows {
		for _, n := range r.nodes {
			n.measure()
		}
		from, to := r.placeAcross()
		l.left, l.right = min(l.left, from), max(l.right, to)
		switch {
		case i == 0:
		case r.nodes[0].above == nil: // a separate part begins
			y += 2 * rowGap
		default:
			y += rowGap + min(r.sway()/6, 2*rowGap)
		}
		y = r.placeDown(y)
	}
	l.height = y + margin
}

func (n *node) measure() {
	n.w = max(minWidth, n.text.width+2*slant+16)
	n.h = max(minHeight, n.text.height+captionHeight+16, stackHeight(n.sides[left])+4, stackHeight(n.sides[right])+4)
}

func stackHeight(ports []*port) (height int) {
	for _, p := range ports {
		height += p.height()
	}
	return height
}

// fanWidth returns the width of the labels under the node.
func (n *node) fanWidth() (width int) {
	for _, e := range n.below {
		width += e.labelBox().w + spacing/2
	}
	return width
}

// reach returns how far the node and its labels extend from its centre.
func (n *node) reach(s side) int {
	reach := max(n.w, n.fanWidth()) / 2
	for _, p := range n.sides[s] {
		if p.edge != nil && p.edge.Label != "" {
			reach = max(reach, n.w/2+stub+p.edge.labelBox().w)
		}
	}
	return reach
}

// placeAcross centres the row's nodes, and returns its extent.
func (r *row) placeAcross() (from, to int) {
	x := 0
	gutters := func(n *node, s side) {
		for _, p := range n.sides[s] {
			if p.blocked() {
				x += spacing
				p.gutter = x
			}
		}
	}
	for _, n := range r.nodes {
		gutters(n, left)
		if n.place > 0 {
			x += nodeGap / 2
		}
		n.x = x + n.reach(left)
		x = n.x + n.reach(right)
		gutters(n, right)
		x += nodeGap / 2
	}
	shift := -(r.nodes[0].x + r.nodes[len(r.nodes)-1].x) / 2
	for _, n := range r.nodes {
		n.x += shift
		for _, p := range slices.Concat(n.sides[left], n.sides[right]) {
			if p.gutter += shift; p.edge != nil {
				p.edge.at.x = n.x + p.side.sign()*(n.w/2+stub+p.edge.labelBox().w/2)
			}
		}
		at := n.x - n.fanWidth()/2
		for _, e := range n.below {
			width := e.labelBox().w + spacing/2
			e.at.x, at = at+width/2, at+width
		}
	}
	return shift, x - nodeGap/2 + shift
}

// sway returns how far sideways an edge from the row above has to go.
func (r *row) sway() (most int) {
	for _, n := range r.nodes {
		for _, e := range n.above {
			most = max(most, e.at.x-n.x, n.x-e.at.x)
		}
	}
	return most
}

// placeDown stacks the row's upper tracks, nodes, labels and lower tracks from
// y on, and returns where they end.
func (r *row) placeDown(y int) int {
	tracks := func(downward bool) {
		for _, n := range r.nodes {
			for _, p := range slices.Concat(n.sides[left], n.sides[right]) {
				if p.blocked() && p.downward() == downward {
					y += spacing
					p.track = y - spacing/2
				}
			}
		}
	}
	r.top = y
	if tracks(false); y > r.top {
		y += spacing
	}
	tallest, labels, fan := 0, 0, 0
	for _, n := range r.nodes {
		tallest = max(tallest, n.h)
		for _, e := range n.below {
			if e.Label != "" {
				labels, fan = max(labels, e.labelBox().h), max(fan, stub+min(max(e.at.x-n.x, n.x-e.at.x)/6, rowGap))
			}
		}
	}
	for _, n := range r.nodes {
		n.y = y + tallest/2
		n.stackPorts()
		for _, e := range n.below {
			e.at.y = y + tallest + fan + labels/2
		}
	}
	y += tallest + fan + labels
	tracks(true)
	r.bottom = y
	return y
}

func (n *node) stackPorts() {
	for _, ports := range n.sides {
		y := n.y - stackHeight(ports)/2
		for _, p := range ports {
			p.y, y = y+p.height()/2, y+p.height()
			if p.edge != nil {
				p.edge.at.y = p.y
			}
		}
	}
}
