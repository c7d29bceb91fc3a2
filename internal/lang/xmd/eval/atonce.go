package eval

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A listText is what an <Each> renders for an unknown list, as a function of that
// list and of the other bindings that its body reads.
type listText struct {
	workflow *Workflow
	node     *node
	doc      *Document
	names    []string
	// args are the list, the source of all that the body may expand, and then the
	// value of each name. So checks can see the words, and an edit makes another term.
	args    []sym.Value
	phrases []string
}

// renderAtOnce writes the text of an <Each> over an unknown list as one opaque
// piece, whatever the list's length. It does nothing and returns false unless the
// body is sure to do no more than render, or fail.
//
// One item may be left for the element to expand: the first that fails, or the last
// if the body calls components, since invariants see what those did most recently.
func (m *machine) renderAtOnce(f *frame, list sym.Value) bool {
	n, doc, called := f.node, m.frames[f.place.owner].doc, []*Document{}
	if !m.onlyRenders(n, &called, false) || m.realm.Stateful() || m.workflow.bindable() == nil {
		return false
	}
	t := m.try(n, doc, list)
	if t == nil || t.entersSometimes || t.mayFail && len(called) > 0 {
		return false
	}
	sources := value.NewArray(n.source, doc.meta)
	for _, component := range called {
		sources.Items = append(sources.Items, component.Syntax.File.Text)
	}
	// Whether or not the text is wanted, the run now depends on all that the trial read.
	names, values := m.visible(slices.Sorted(maps.Keys(t.read)))
	l := &listText{m.workflow, n, doc, names, append([]sym.Value{list, sym.Of(sources)}, values...), t.wording()}

	count := func(items []value.Value) int { return len(items) }
	switch {
	case len(t.entered) > 0 && !m.path.Decide(m.path.Own(list, "length"), n.pos):
		return true
	case len(t.entered) > 0:
		count = func(items []value.Value) int { return len(items) - 1 }
		f.held, f.limit = sym.List(m.path.Apply(itemOp("last item", lastItem), list)), 1
	case t.mayFail && m.path.Decide(l.fails(m.path), n.pos):
		f.held, f.limit, f.flag = sym.List(l.firstFailing(m.path)), 1, true
		f.raised = m.raised
	}
	for _, point := range t.points {
		m.input.Reach(point)
	}
	if !f.place.discard {
		m.write(l.text(m.path, count))
	}
	return true
}

// render returns the text of the items before the first that fails, and how many
// those are. values are those of the names.
func (l *listText) render(items, values []value.Value) (text string, done int) {
	aside := l.workflow.aside(workflow.Input{}, l.doc, l.names, lists.Map(values, sym.Of))
	var end sym.Offset
	for ; done < len(items) && aside.renderItem(l.node, sym.Of(items[done])); done++ {
		end = aside.out.End()
	}
	return sym.Sketch(aside.out.Slice(sym.Offset{}, end)), done
}

// apply returns a term for some function of the items and of the names' values.
func (l *listText) apply(p *sym.Path, op *sym.Op, f func(items, values []value.Value) (value.Value, error)) sym.Value {
	op.Name, op.Pos = fmt.Sprintf("%s %s %q %q", op.Name, l.node.literal("let"), l.names, op.Phrases), l.node.pos
	op.Apply = func(args []value.Value) (value.Value, error) { return f(value.ItemsAt(args[0]), args[2:]) }
	return p.Apply(op, l.args...)
}

// text returns the text of so many items, up to the first that fails.
func (l *listText) text(p *sym.Path, count func([]value.Value) int) sym.Value {
	op := &sym.Op{Name: "text of each but " + strconv.Itoa(-count(nil)), What: "the text of " + l.node.point.Label, Result: sym.String, Phrases: l.phrases}
	return l.apply(p, op, func(items, values []value.Value) (value.Value, error) {
		text, _ := l.render(items[:max(0, count(items))], values)
		return text, nil
	})
}

// fails returns whether the body fails for some item.
func (l *listText) fails(p *sym.Path) sym.Value {
	op := &sym.Op{Name: "fails for some", What: "whether the body of " + l.node.point.Label + " fails (give the items a schema)", Result: sym.Boolean}
	return l.apply(p, op, func(items, values []value.Value) (value.Value, error) {
		_, done := l.render(items, values)
		return done < len(items), nil
	})
}

func (l *listText) firstFailing(p *sym.Path) sym.Value {
	return l.apply(p, itemOp("first failing", nil), func(items, values []value.Value) (value.Value, error) {
		if _, done := l.render(items, values); done < len(items) {
			return items[done], nil
		}
		return nil, sym.ErrCannotTell
	})
}

// itemOp returns an operation that picks an item of its first argument.
func itemOp(name string, pick func(args []value.Value) (value.Value, error)) *sym.Op {
	return &sym.Op{
		Name: name, Result: sym.JSON, Quotes: true, Apply: pick,
		Bound: func(p *sym.Path, args []sym.Value) sym.Domain { return p.Domain(args[0]).Item() },
	}
}

func lastItem(args []value.Value) (value.Value, error) {
	if items := value.ItemsAt(args[0]); len(items) > 0 {
		return items[len(items)-1], nil
	}
	return nil, sym.ErrCannotTell
}

// onlyRenders reports whether a node's children can do nothing but render text or
// fail, and adds to the components that they may call. inCalled says that they
// stand in one of those.
func (m *machine) onlyRenders(parent *node, called *[]*Document, inCalled bool) bool {
	children := slices.Concat(parent.content, parent.aside)
	for _, slot := range slices.Sorted(maps.Keys(parent.slots)) {
		children = append(children, parent.slots[slot]...)
	}
	return !slices.ContainsFunc(children, func(n *node) bool {
		switch doc := m.workflow.Component(n.name); {
		case n.text != nil:
			return false
		case n.block != nil, doc == nil && (n.kind == nil || !n.kind.pure && (n.kind.role != contentRole || !inCalled)):
			return true
		case doc == nil, slices.Contains(*called, doc):
		case slices.ContainsFunc(m.frames, func(f frame) bool { return f.doc == doc }):
			return true // a trial would not see the cycle
		default:
			if *called = append(*called, doc); !m.onlyRenders(doc.self, called, true) {
				return true
			}
		}
		return !m.onlyRenders(n, called, inCalled)
	})
}

// visible returns those of some names that the innermost element's expressions can
// see, and their values.
func (m *machine) visible(wanted []string) (names []string, values []sym.Value) {
	for _, name := range wanted {
		if v, ok := (*environment)(m).Lookup(name, nil); ok {
			names, values = append(names, name), append(values, v)
		}
	}
	return names, values
}
