package flow

import "slices"

// An order says which steps come before which. Each table has a bit for every
// pair of steps, which at maxSteps costs less than reading the file.
type order struct {
	next    [][]int  // for each step, where its routes lead
	reached bitset   // the steps that a run can enter
	after   []bitset // for each step, those to which one or more routes lead from it
	surely  []bitset // for each reached step, those on every path to it
}

type bitset []uint64

func newBitset(size int) bitset { return make(bitset, (size+63)/64) }

func (b bitset) has(i int) bool { return b[i/64]&(1<<(i%64)) != 0 }
func (b bitset) add(i int)      { b[i/64] |= 1 << (i % 64) }

func (b bitset) addAll(other bitset) {
	for i := range b {
		b[i] |= other[i]
	}
}

// intersect reports whether b changed.
func (b bitset) intersect(other bitset) (changed bool) {
	for i := range b {
		changed = changed || b[i]&^other[i] != 0
		b[i] &= other[i]
	}
	return changed
}

// leads reports whether a run can get from one step to another.
func (o *order) leads(from, to *Step) bool { return o.after[from.index].has(to.index) }

// precedes reports whether a run has always entered first by the time it enters
// then. That holds trivially if it never enters then.
func (o *order) precedes(first, then *Step) bool {
	return !o.reached.has(then.index) || o.surely[then.index].has(first.index)
}

// successors lists for each step where its routes lead. Without repeats, it
// holds only the ways that can be taken any number of times.
func (g *Graph) successors(repeats bool) [][]int {
	next := make([][]int, len(g.Steps))
	for i, s := range g.Steps {
		for _, r := range s.Routes() {
			if r.To.Step != nil && (repeats || !r.Repeat) {
				next[i] = append(next[i], r.To.Step.index)
			}
			if r.AtLimit.Step != nil {
				next[i] = append(next[i], r.AtLimit.Step.index)
			}
		}
	}
	return next
}

func newOrder(g *Graph) *order {
	next := g.successors(true)
	o := &order{next: next, reached: newBitset(len(next)), after: closure(next), surely: make([]bitset, len(next))}
	if g.Start != nil && g.Start.To.Step != nil {
		o.findDominators(next, g.Start.To.Step.index)
	}
	return o
}

// closure lists for each step those to which one or more ways lead from it.
func closure(next [][]int) []bitset {
	all := make([]bitset, len(next))
	for _, component := range components(next) {
		after := newBitset(len(next))
		for _, v := range component {
			all[v] = after
		}
		for _, v := range component {
			for _, w := range next[v] {
				after.add(w)
				after.addAll(all[w])
			}
		}
	}
	return all
}

// findDominators fills in reached and surely. In reverse postorder that takes
// two passes, unless loops are entered in the middle.
func (o *order) findDominators(next [][]int, start int) {
	var postorder []int
	var visit func(v int)
	visit = func(v int) {
		o.reached.add(v)
		for _, w := range next[v] {
			if !o.reached.has(w) {
				visit(w)
			}
		}
		postorder = append(postorder, v)
	}
	visit(start)

	o.surely[start] = newBitset(len(next))
	through := newBitset(len(next))
	for changed := true; changed; {
		changed = false
		for _, v := range slices.Backward(postorder) {
			copy(through, o.surely[v])
			through.add(v)
			for _, w := range next[v] {
				if o.surely[w] == nil {
					o.surely[w] = slices.Clone(through)
				} else if o.surely[w].intersect(through) {
					changed = true
				}
			}
		}
	}
}

// components returns the strongly connected components by Tarjan's algorithm,
// each after all those to which it leads.
func components(next [][]int) [][]int {
	var found [][]int
	var stack []int
	low := make([]int, len(next)) // a depth in the stack, from 1; 0 before a visit
	done := len(next) + 1
	var visit func(v int)
	visit = func(v int) {
		stack = append(stack, v)
		depth := len(stack)
		low[v] = depth
		for _, w := range next[v] {
			if low[w] == 0 {
				visit(w)
			}
			low[v] = min(low[v], low[w])
		}
		if low[v] == depth {
			component := slices.Clone(stack[depth-1:])
			stack = stack[:depth-1]
			for _, w := range component {
				low[w] = done
			}
			found = append(found, component)
		}
	}
	for v := range next {
		if low[v] == 0 {
			visit(v)
		}
	}
	return found
}
