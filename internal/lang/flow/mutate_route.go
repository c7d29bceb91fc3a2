package flow

import "slices"

// A rerouter judges whether a graph still loads with one target changed,
// without reading it again.
type rerouter struct {
	*Graph
	next             [][]int
	plain            []bitset // for each step, those to which it leads by no repeat
	returnedTo       map[*Step]bool
	restartedRepeats []*Route
	// loose lists the reads of a step that some path to the reader misses. Any
	// other step stays upstream for as long as its reader is reached.
	loose []reading
	// effort is how many more steps searches may visit. Once it is spent, a mutant
	// that cuts a field off its reader is listed, and found unviable when run.
	effort int
}

type reading struct{ owner, reader int }

func newRerouter(g *Graph) *rerouter {
	r := &rerouter{
		Graph: g, next: g.successors(true), plain: closure(g.successors(false)),
		returnedTo: map[*Step]bool{}, restartedRepeats: g.restarted(), effort: 1<<22 + 1000*len(g.Steps),
	}
	for _, route := range g.routes() {
		r.returnedTo[route.To.Step] = r.returnedTo[route.To.Step] || route.Repeat
	}
	for _, s := range g.Steps {
		note := func(f *Field) {
			if f != nil && f.Step != nil && !g.order.precedes(f.Step, s) {
				r.loose = append(r.loose, reading{f.Step.index, s.index})
			}
		}
		for _, t := range s.templates() {
			for _, slot := range t.slots {
				note(slot.field)
			}
		}
		for _, rule := range s.Rules {
			rule.When.walk(func(c *Condition) { note(c.Field) })
		}
	}
	return r
}

// allows reports whether one of a route's targets can name another step.
func (r *rerouter) allows(route *Route, t *Target, to *Step) bool {
	from := route.From
	switch {
	case from == nil: // the start, which no step leads to
		return true
	case route.Repeat && t == &route.To:
		if r.returnedTo[to] || to == route.AtLimit.Step {
			return false
		}
	case to == from, r.plain[to.index].has(from.index), route.Repeat && to == route.To.Step:
		return false
	}
	return r.keepsFields(from, t.Step, to) && r.staysBounded(route, t, to)
}

// keepsFields reports whether every field is still upstream of its reader when
// one way out of a step leads elsewhere.
func (r *rerouter) keepsFields(from, old, to *Step) bool {
	ways := r.next[from.index]
	at := slices.Index(ways, old.index)
	ways[at] = to.index
	defer func() { ways[at] = old.index }()

	start := r.Start.To.Step.index
	reached := func(step int) bool { return step == start || r.leads(start, step) }
	for _, read := range r.loose {
		if r.effort--; r.effort < 0 {
			return true
		}
		if !r.leads(read.owner, read.reader) && (reached(read.reader) || !reached(read.owner) && r.leads(read.reader, read.owner)) {
			return false
		}
	}
	return true
}

func (r *rerouter) leads(from, to int) bool {
	seen := newBitset(len(r.next))
	for queue := []int{from}; len(queue) > 0; queue = queue[1:] {
		r.effort--
		for _, w := range r.next[queue[0]] {
			if w == to {
				return true
			}
			if !seen.has(w) {
				seen.add(w)
				queue = append(queue, w)
			}
		}
	}
	return false
}
