package diagram

import (
	"fmt"
	"math"
	"strings"

	"github.com/rehearse/rehearse/internal/workflow"
)

const (
	slant  = 14 // how far a sloping side leans in
	corner = 22 // the radius of an end
)

// drawShape follows the custom of flowcharts, so that colour is never the only sign of a kind.
func (n *node) drawShape(b *strings.Builder) {
	l, r, top, bottom := n.x-n.w/2, n.x+n.w/2, n.y-n.h/2, n.y+n.h/2
	rect := func(radius int) {
		fmt.Fprintf(b, `<rect class="shape" x="%d" y="%d" width="%d" height="%d" rx="%d"/>`, l, top, r-l, bottom-top, radius)
	}
	polygon := func(points ...point) {
		b.WriteString(`<polygon class="shape" points="`)
		for _, p := range points {
			fmt.Fprintf(b, "%d,%d ", p.x, p.y)
		}
		b.WriteString(`"/>`)
	}
	switch n.Kind {
	case workflow.DecisionNode:
		polygon(point{l, n.y}, point{l + slant, top}, point{r - slant, top}, point{r, n.y}, point{r - slant, bottom}, point{l + slant, bottom})
	case workflow.GateNode:
		polygon(point{l, top}, point{r, top}, point{r - slant, bottom}, point{l + slant, bottom})
	case workflow.LoopNode:
		polygon(point{l + slant, top}, point{r - slant, top}, point{r, top + slant}, point{r, bottom}, point{l, bottom}, point{l, top + slant})
	case workflow.CheckNode:
		rect(2)
		fmt.Fprintf(b, `<path class="bars" d="M%d %dV%dM%d %[2]dV%[3]d"/>`, l+7, top, bottom, r-7)
	case workflow.AgentNode:
		rect(10)
	case workflow.EndNode:
		rect(corner)
	default:
		rect(2)
	}
}

// inset returns how far the shape's side lies inside its box at the height y.
func (n *node) inset(y int) int {
	fromTop, fromMiddle := y-(n.y-n.h/2), max(y-n.y, n.y-y)
	switch n.Kind {
	case workflow.DecisionNode:
		return slant * 2 * fromMiddle / n.h
	case workflow.GateNode:
		return slant * fromTop / n.h
	case workflow.LoopNode:
		return max(slant-fromTop, 0)
	case workflow.EndNode:
		if into := fromMiddle - (n.h/2 - corner); into > 0 {
			return corner - int(math.Sqrt(float64(corner*corner-into*into)))
		}
	}
	return 0
}
