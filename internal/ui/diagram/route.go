package diagram

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	bend      = 9 // the radius of a turn
	arrowhead = 8
)

// A lane is the upright line that the edges into one side of a node share.
type lane struct{ top, bottom, x int }

func (l *layout) route() {
	lanes := map[*port]*lane{}
	var bySide [2][]*lane
	for _, e := range l.edges {
		if e.exit == nil {
			continue
		}
		entry, y := e.to.entries[e.exit.side], e.exit.level()
		shared := lanes[entry]
		if shared == nil {
			shared = &lane{top: entry.level(), bottom: entry.level()}
			lanes[entry], bySide[entry.side] = shared, append(bySide[entry.side], shared)
		}
		shared.top, shared.bottom = min(shared.top, y), max(shared.bottom, y)
	}
	l.left = spread(bySide[left], l.left, left) - margin
	l.right = spread(bySide[right], l.right, right) + margin
	for _, e := range l.edges {
		if e.exit != nil {
			entry := e.to.entries[e.exit.side]
			e.routeAround(entry, lanes[entry].x)
		}
	}
	for _, n := range l.nodes {
		n.routeFromAbove()
	}
}

// spread gives each lane the free column nearest to the x at which the nodes
// end, and returns the outermost x. Taking lanes by their lower ends puts one
// that another encloses on the inside.
func spread(lanes []*lane, x int, s side) int {
	slices.SortStableFunc(lanes, func(a, b *lane) int { return cmp.Or(a.bottom-b.bottom, b.top-a.top) })
	var busyUntil []int
	for _, ln := range lanes {
		column := slices.IndexFunc(busyUntil, func(y int) bool { return y+spacing < ln.top })
		if column < 0 {
			column, busyUntil = len(busyUntil), append(busyUntil, 0)
		}
		busyUntil[column] = ln.bottom
		ln.x = x + s.sign()*(column+2)*spacing
	}
	if len(lanes) == 0 {
		return x
	}
	return x + s.sign()*(len(busyUntil)+1)*spacing
}

// level returns the y at which the port's line meets its lane.
func (p *port) level() int {
	if p.blocked() {
		return p.track
	}
	return p.y
}

// toLane returns the corners from the node's side to the lane at x.
func (p *port) toLane(x int) []point {
	n := p.node
	corners := []point{{n.x + p.side.sign()*(n.w/2-n.inset(p.y)), p.y}}
	if p.blocked() {
		corners = append(corners, point{p.gutter, p.y}, point{p.gutter, p.track})
	}
	return append(corners, point{x, p.level()})
}

func (e *edge) routeAround(entry *port, x int) {
	in, out := entry.toLane(x), entry.side.sign()*arrowhead
	tip := in[0]
	in[0].x += out
	slices.Reverse(in)
	e.line = rounded(append(e.exit.toLane(x), in...))
	e.head = fmt.Sprintf("M%d %dl%d -4v8z", tip.x, tip.y, out)
}

func rounded(corners []point) string {
	var b strings.Builder
	fmt.Fprintf(&b, "M%d %d", corners[0].x, corners[0].y)
	last := len(corners) - 1
	for i := 1; i < last; i++ {
		c := corners[i]
		before, after := c.towards(corners[i-1]), c.towards(corners[i+1])
		fmt.Fprintf(&b, "L%d %dQ%d %d %d %d", before.x, before.y, c.x, c.y, after.x, after.y)
	}
	fmt.Fprintf(&b, "L%d %d", corners[last].x, corners[last].y)
	return b.String()
}

// towards returns where a turn at p begins on the way to q.
func (p point) towards(q point) point {
	step := func(distance int) int { return min(max(distance/2, -bend), bend) }
	return point{p.x + step(q.x-p.x), p.y + step(q.y-p.y)}
}

// routeFromAbove draws each edge from the row above: out to its label, down
// past that row's tracks, and across to the top of the node.
func (n *node) routeFromAbove() {
	slices.SortStableFunc(n.above, func(a, b *edge) int { return a.at.x - b.at.x })
	for i, e := range n.above {
		from, label := e.from, e.labelBox()
		start := point{from.x + (e.at.x-from.x)*min(from.w-2*corner, from.fanWidth())/from.fanWidth(), from.y + from.h/2}
		tip := point{n.x + (2*i+1-len(n.above))*min((n.w-2*corner)/len(n.above), 2*spacing)/2, n.y - n.h/2}
		e.line = fmt.Sprintf("M%d %d", start.x, start.y) +
			curve(start, point{e.at.x, max(label.y, start.y)}) +
			fmt.Sprintf("V%d", from.row.bottom) +
			curve(point{e.at.x, from.row.bottom}, point{tip.x, n.row.top - arrowhead}) +
			fmt.Sprintf("V%d", tip.y-arrowhead)
		e.head = fmt.Sprintf("M%d %dl-4 %dh8z", tip.x, tip.y, -arrowhead)
	}
}

// curve leaves p and reaches q heading down.
func curve(p, q point) string {
	middle := (p.y + q.y) / 2
	return fmt.Sprintf("C%d %d %d %[2]d %[3]d %d", p.x, middle, q.x, q.y)
}
