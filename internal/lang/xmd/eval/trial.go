package eval

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
)

// renderAtOnce writes all that an <Each> renders for an unknown list as one opaque
// text, whatever the list's length. It does nothing and returns false unless the
// body is sure only to render, as a function of the item and of other bindings.
func (m *machine) renderAtOnce(f *frame, list sym.Value) bool {
	n, w, doc := f.node, m.workflow, m.frames[f.place.owner].doc
	if !w.onlyRenders(n) || m.realm.Stateful() || w.bindable() == nil {
		return false
	}
	t := &trial{read: map[string]bool{}, worded: true}
	if !m.try(t, n, doc, list) {
		return false
	}
	// Whether or not the text is wanted, the run now depends on all that the trial read.
	names, values := m.visible(slices.Sorted(maps.Keys(t.read)))
	for _, point := range t.points {
		m.input.Reach(point)
	}
	if f.place.discard {
		return true
	}
	op := &sym.Op{
		What: "the text of " + n.point.Label, Pos: n.pos, Result: sym.String,
		Apply: func(args []value.Value) (value.Value, error) {
			aside := w.aside(workflow.Input{}, doc, names, lists.Map(args[3:], sym.Of))
			for _, item := range value.ItemsAt(args[0]) {
				if !aside.renderItem(n, sym.Of(item)) {
					return nil, sym.ErrCannotTell
				}
			}
			return sym.Sketch(aside.out.Text()), nil
		},
	}
	if slices.Sort(t.phrases); t.worded {
		op.Phrases = slices.Compact(t.phrases)
	}
	op.Name = fmt.Sprintf("each %s %q %q", n.literal("let"), names, op.Phrases)
	// The body and the front matter are arguments, so that checks can see their words.
	m.write(m.path.Apply(op, append([]sym.Value{list, sym.Of(n.source), sym.Of(doc.meta)}, values...)...))
	return true
}

// onlyRenders reports whether a node's children can do nothing but render text or
// fail. To enter a component is more than that, since an invariant can tell.
func (w *Workflow) onlyRenders(parent *node) bool {
	return parent.slots == nil && !slices.ContainsFunc(slices.Concat(parent.content, parent.aside), func(n *node) bool {
		return n.text == nil && (n.kind == nil || !n.kind.pure || w.Component(n.name) != nil || !w.onlyRenders(n))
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

// A trial is what the body of an <Each> does with an item that stands for any.
type trial struct {
	workflow.Observer // of which a body that only renders uses nothing but Reach
	points            []*workflow.Point
	read              map[string]bool // the names that it looks for outside itself
	// If worded, the wording of each item's text is made of phrases.
	phrases []string
	worded  bool
}

// try runs a trial in each way that it can go, and reports whether none fails or
// depends on chance.
func (m *machine) try(t *trial, n *node, doc *Document, list sym.Value) bool {
	p, liveness := m.path, m.input.Liveness
	m.input.Liveness = nil // only what the trial goes on to read counts
	names, values := m.visible(m.workflow.bindable())
	m.input.Liveness = liveness

	// Nested trials may go over the same list, and must not take their items for one.
	item := p.Apply(&sym.Op{
		Name: "any item " + strconv.Itoa(m.trials), Result: sym.JSON, Quotes: true,
		Bound: func(p *sym.Path, args []sym.Value) sym.Domain { return p.Domain(args[0]).Item() },
	}, list)
	byChance := func(f *sym.Fact) bool { return f.Of.Source()&sym.Chance != 0 }
	sure, mark := true, p.Mark()
	return p.EachCase(func() bool {
		aside := m.workflow.aside(workflow.Input{Path: p, Observer: t, Liveness: t, MaxSteps: m.input.MaxSteps}, doc, names, values)
		aside.ctx, aside.trials = m.ctx, m.trials+1
		rendered := aside.renderItem(n, item)
		if errors.Is(p.Stopped(), sym.ErrImpossible) {
			return true
		}
		text := aside.out.Text()
		phrases, worded := p.Phrases(text)
		t.phrases, t.worded = append(t.phrases, phrases...), t.worded && worded
		sure = rendered && !aside.realm.Stateful() && text.Source()&sym.Chance == 0 && !slices.ContainsFunc(p.Facts(mark), byChance)
		return sure
	}) && sure
}

// renderItem expands the body of an <Each> in a run that [Workflow.aside] has made,
// and reports whether that went without an error.
func (m *machine) renderItem(n *node, item sym.Value) bool {
	m.input.Reach(n.exits[0])
	m.closeScopes(1)
	f := m.top()
	f.place.scope, f.body, f.next = m.open(scope{parent: 0, caller: none}), n.content, 0
	m.bind(n.literal("let"), item)
	for len(m.frames) > 1 || m.top().next < len(n.content) {
		if m.advance() != nil || m.path.Stopped() != nil {
			return false
		}
	}
	return !m.overflowed
}

// Reach implements [workflow.Observer].
func (t *trial) Reach(point *workflow.Point) {
	if !slices.Contains(t.points, point) {
		t.points = append(t.points, point)
	}
}

// Read implements [workflow.Liveness]. Scope zero holds all that is outside the body.
func (t *trial) Read(scope int, name string, _ []string) {
	if scope == 0 {
		t.read[name] = true
	}
}

func (*trial) Open(int)          {}
func (*trial) Write(int, string) {}
