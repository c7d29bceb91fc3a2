package flow

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
)

// cycleShown is the most steps of a cycle that a message names.
const cycleShown = 12

// lint applies the rules that look at the graph as a whole.
func (p *parser) lint() {
	p.lintRoutes()
	for _, s := range p.Steps {
		p.lintShadows(s)
		p.lintCommand(s)
	}
	p.lintReach()
}

// lintRoutes applies the rules by which a changed route can keep a graph from running.
func (p *parser) lintRoutes() {
	if !p.lintCycles() {
		p.lintRestarts()
	}
	p.lintRepeats()
	for _, s := range p.Steps {
		p.lintReads(s)
	}
}

// lintCycles reports one cycle in each knot of routes that no repeat bounds.
func (p *parser) lintCycles() (found bool) {
	next := p.successors(false)
	for _, component := range components(next) {
		first := slices.Min(component)
		if len(component) == 1 && !slices.Contains(next[first], first) {
			continue
		}
		found = true
		cycle := shortestCycle(next, component, first)
		names := lists.Map(append(cycle, first), func(v int) string { return p.Steps[v].Name })
		if len(names) > cycleShown {
			names = slices.Replace(names, cycleShown/2, len(names)-cycleShown/2, "…")
		}
		p.errorf(p.Steps[cycle[len(cycle)-1]].plainWayTo(p.Steps[first]), ruleUnboundedCycle,
			"the cycle %s is unbounded; make one of its routes a repeat, with returnTo, max and an atLimit outside the cycle", strings.Join(names, " → "))
	}
	return found
}

// shortestCycle returns the steps of a cycle within a component, starting at first.
func shortestCycle(next [][]int, component []int, first int) []int {
	const unseen = -1
	from := make(map[int]int, len(component))
	for _, v := range component {
		from[v] = unseen
	}
	queue := []int{first}
	for ; from[first] == unseen; queue = queue[1:] {
		for _, w := range next[queue[0]] {
			if from[w] == unseen {
				from[w], queue = queue[0], append(queue, w)
			}
		}
	}
	var cycle []int
	for v := from[first]; v != first; v = from[v] {
		cycle = append(cycle, v)
	}
	cycle = append(cycle, first)
	slices.Reverse(cycle)
	return cycle
}

// plainWayTo returns where s names another step other than as a returnTo.
func (s *Step) plainWayTo(to *Step) Place {
	for _, r := range s.Routes() {
		if r.To.Step == to && !r.Repeat {
			return r.To.Place
		}
		if r.AtLimit.Step == to {
			return r.AtLimit.Place
		}
	}
	return s.Place
}

func (p *parser) lintRepeats() {
	returning := map[*Step][]*Route{}
	for _, r := range p.routes() {
		if r.Repeat {
			returning[r.To.Step] = append(returning[r.To.Step], r)
		}
	}
	for _, r := range p.routes() {
		to := r.To.Step
		if !r.Repeat || to == nil {
			continue
		}
		if all := returning[to]; len(all) > 1 {
			other := all[0]
			if other == r {
				other = all[1]
			}
			p.errorf(r.To.Place, ruleDuplicateRepeat, "the repeat at %s also returns to %s, so neither would bound that step's visits; send both cases through one repeat, in a decision that has only otherwise", other.Path, to.Name)
		}
		if r.AtLimit.Step == to {
			p.errorf(r.AtLimit.Place, ruleBadValue, "atLimit must differ from returnTo, or the limit changes nothing")
		}
		if end := p.certainEnd(r.AtLimit.Step); end != nil && p.passesForSuccess(end) {
			p.warnf(r.AtLimit.Place, ruleQuietLimit, "when this repeat is used up, the run ends at %s and exits 0, like a success; lead to a gate or to an end with fails: true, or say that this is meant with fails: false", end.Name)
		}
		if !p.order.leads(to, r.From) {
			p.warnf(r.To.Place, ruleNotARepeat, "no route leads from %s back to %s, so this repeats nothing; write the step's name alone", to.Name, r.From.Name)
		}
	}
}

// passesForSuccess reports whether an end succeeds without its author's having said so.
// One that a person may choose instead of being done is a way to stop, and no success.
func (p *parser) passesForSuccess(end *Step) bool {
	if end.Fails || end.saysIfFails {
		return false
	}
	isDone := func(s *Step) bool { return s.Kind == End && s.Outcome == doneOutcome }
	offersIt := func(s *Step) bool {
		return slices.ContainsFunc(s.Decisions, func(r *Route) bool { return r != nil && r.To.Step == end })
	}
	return isDone(end) || !slices.ContainsFunc(p.Steps, isDone) || !slices.ContainsFunc(p.Steps, offersIt)
}

// certainEnd returns the end that a step leads to with no choice on the way, or nil.
func (p *parser) certainEnd(s *Step) *Step {
	for left := len(p.Steps); s != nil && left > 0; left-- {
		next := s.Next
		if s.Kind == Decision && len(s.Rules) == 0 {
			next = s.Otherwise
		}
		switch {
		case s.Kind == End:
			return s
		case next == nil || next.Repeat:
			return nil
		}
		s = next.To.Step
	}
	return nil
}

func (p *parser) lintReach() {
	if p.Start == nil || p.Start.To.Step == nil {
		return
	}
	for _, s := range p.Steps {
		if !p.order.reached.has(s.index) {
			p.warnf(s.Place, ruleUnreachable, "the step %s is unreachable: no route leads to it from %s; add one or remove the step", s.Name, p.Start.To.Name)
		}
	}
}

// lintReads checks that each field that a step reads can be there by then.
func (p *parser) lintReads(s *Step) {
	for _, t := range s.templates() {
		for _, slot := range t.slots {
			if !p.upstream(t.Place, slot.field, s) || slot.optional {
				continue
			}
			if doubt := p.doubt(slot.field.Step, s); doubt != "" {
				p.warnf(t.Place, ruleMayNotHaveRun, "%s when %s starts, and {%s} is then empty; write {%[3]s?} if that is meant", doubt, s.Name, slot.name)
			}
		}
	}
	for _, rule := range s.Rules {
		var tested []*Step // a rule that asks whether a step's field is there has thought of its absence
		rule.When.walk(func(c *Condition) {
			if c.Field != nil && c.Op.operand() == NoValue {
				tested = append(tested, c.Field.Step)
			}
		})
		rule.When.walk(func(c *Condition) {
			at := c.part("field")
			if !p.upstream(at, c.Field, s) || slices.Contains(tested, c.Field.Step) {
				return
			}
			if doubt := p.doubt(c.Field.Step, s); doubt != "" {
				p.warnf(at, ruleMayNotHaveRun, "%s when %s decides, and %s is then absent; test it with present or absent in this rule if that is meant", doubt, s.Name, c.FieldName)
			}
		})
	}
}

// doubt says why a step's fields may be missing when a run enters reader, or returns "".
func (p *parser) doubt(owner, reader *Step) string {
	switch {
	case !p.order.precedes(owner, reader):
		return owner.Name + " may not have run yet"
	case p.mayHaveFailed(owner, reader):
		return owner.Name + " may have failed"
	}
	return ""
}

// mayHaveFailed reports whether a step's onFailure leads to reader other than
// through that step again.
func (p *parser) mayHaveFailed(owner, reader *Step) bool {
	if owner.OnFailure == nil {
		return false
	}
	if p.afterFailure[owner] == nil {
		seen := newBitset(len(p.Steps))
		seen.add(owner.index)
		for open := owner.OnFailure.ways(); len(open) > 0; open = open[1:] {
			if v := open[0]; !seen.has(v) {
				seen.add(v)
				open = append(open, p.order.next[v]...)
			}
		}
		p.afterFailure[owner] = seen
	}
	return p.afterFailure[owner].has(reader.index)
}

// ways returns the indexes of the steps to which a route can lead.
func (r *Route) ways() (steps []int) {
	for _, to := range [...]*Step{r.To.Step, r.AtLimit.Step} {
		if to != nil {
			steps = append(steps, to.index)
		}
	}
	return steps
}

// upstream reports whether a field belongs to a step that can come before reader,
// and complains of one that cannot.
func (p *parser) upstream(at Place, f *Field, reader *Step) bool {
	switch {
	case f == nil || f.Step == nil:
	case f.Step.index == reader.index:
		p.errorf(at, ruleNotUpstream, "entering %s clears its fields, so it cannot read %s; use a field of another step", reader.Name, f.Name)
	case p.order.leads(f.Step, reader):
		return true
	// A step that is merely cut off from the rest has one problem: it is unreachable.
	case p.order.reached.has(reader.index) || !p.order.reached.has(f.Step.index) && p.order.leads(reader, f.Step):
		p.errorf(at, ruleNotUpstream, "%s is not upstream of %s, so %s is never there; use a field of a step that leads here", f.Step.Name, reader.Name, f.Name)
	}
	return false
}
