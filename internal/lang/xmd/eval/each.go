package eval

import (
	"strconv"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
)

// stepEach expands its body for each item of held, of which there are limit. flag
// says that the search has taken the one item to be such that the body fails.
func stepEach(m *machine, f *frame) *failure {
	n := f.node
	if f.phase == starting {
		if e := m.startEach(f); e != nil {
			return m.reject(e)
		}
	}
	m.closeScopes(f.scopes)
	if f.count < f.limit && (f.count == 0 || !m.breaking(f)) {
		m.input.Reach(n.exits[0])
		f.place.scope = m.openCopy(m.site())
		m.bind(n.literal("let"), itemOf(f.held, f.count))
		f.count++
		return f.expand(n.content, expanded)
	}
	switch {
	case f.flag && m.raised > f.raised:
		return m.gap(n, "the body of <Each> may print an error for any of a list's items; give the items a schema that rules it out")
	case f.flag:
		return n.overBudget("%s", m.path.RuleOut())
	case n.as == "":
		return m.end()
	case m.printedInstead(f):
		return nil
	}
	return m.yield(m.own(f))
}

// itemOf returns an item of a list whose length is known.
func itemOf(list sym.Value, i int) sym.Value {
	if list.Kind() == sym.ListKind {
		return list.Parts()[i]
	}
	known, _ := list.Known()
	return list.With(value.ItemsAt(known)[i])
}

func (m *machine) startEach(f *frame) *failure {
	n := f.node
	list, e := m.evaluateProp(n, n.attr("in"))
	if e != nil {
		return e
	}
	if !m.path.Is(list, sym.Array, n.pos) {
		e := n.errorf(`Prop "in" on <Each /> must resolve to an array.`)
		if n.attr("in").constant() {
			e.Cause = workflow.Broken
		}
		return e
	}
	if n.as != "" {
		f.collect()
	}
	list = sym.Clone(list)
	switch known, ok := list.Known(); {
	case ok:
		f.held, f.limit = list, len(value.ItemsAt(known))
	case list.Kind() == sym.ListKind:
		f.held, f.limit = list, len(list.Parts())
	case !m.renderAtOnce(f, list):
		return m.unroll(f, list)
	}
	return nil
}

// An unknown list is followed up to usualUnrolled items, or to its end if that is
// sure to come by maxUnrolled.
const (
	usualUnrolled = 3
	maxUnrolled   = 8
)

// unroll decides how long an unknown list is.
func (m *machine) unroll(f *frame, list sym.Value) *failure {
	n, most := f.node, usualUnrolled
	if bound := m.path.Domain(list).Items.Max; bound <= maxUnrolled {
		most = int(bound)
	}
	length := m.path.Own(list, "length")
	var items []sym.Value
	for m.path.Decide(m.path.Less(sym.Of(float64(len(items))), length), n.pos) {
		if len(items) == most {
			what, _ := sym.Describe(list)
			return m.gap(n, "<Each> goes over %s, which can have more than %d items, and its body does more than render text; "+
				"limit the list with maxItems, to %d at most", what, most, maxUnrolled)
		}
		items = append(items, m.path.Own(list, strconv.Itoa(len(items))))
	}
	f.held, f.limit = sym.List(items...), len(items)
	return nil
}
