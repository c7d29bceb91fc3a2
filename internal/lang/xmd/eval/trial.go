package eval

import (
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A trial is what the body of an <Each> does with an item that stands for any.
type trial struct {
	mayFail bool
	points  []*workflow.Point
	read    map[string]bool // the names that it looks for outside itself
	// entered has the components that it enters, and entersSometimes says that this
	// depends on the item.
	entered         map[string]bool
	entersSometimes bool
	// The wording of each item's text is made of phrases, unless it is unworded.
	phrases  []string
	unworded bool
}

// try runs a trial in each way that it can go. It returns nil if that meets a gap,
// or if what the body does may follow from anything but the values that it reads.
func (m *machine) try(n *node, doc *Document, list sym.Value) *trial {
	p, liveness := m.path, m.input.Liveness
	m.input.Liveness = nil // only what the trial goes on to read counts
	names, values := m.visible(m.workflow.bindable())
	m.input.Liveness = liveness

	// Nested trials may go over the same list, and must not take their items for one.
	item := p.Apply(itemOp("any item "+strconv.Itoa(m.trials), nil), list)
	t, sure, fresh := &trial{read: map[string]bool{}}, true, p.Drawn()
	tried := p.EachCase(func() bool {
		before := t.entered
		t.entered = map[string]bool{}
		aside := m.workflow.aside(workflow.Input{Path: p, Observer: t, Liveness: t, MaxSteps: m.input.MaxSteps}, doc, names, values)
		aside.ctx, aside.trials = m.ctx, m.trials+1
		rendered := aside.renderItem(n, item)
		if errors.Is(p.Stopped(), sym.ErrImpossible) {
			t.entered = before
			return true
		}
		if rendered {
			phrases, worded := p.Phrases(aside.out.Text())
			t.phrases, t.unworded = append(t.phrases, phrases...), t.unworded || !worded
		}
		t.mayFail = t.mayFail || !rendered
		t.entersSometimes = t.entersSometimes || before != nil && !maps.Equal(before, t.entered)
		sure = p.Stopped() == nil && !aside.realm.Stateful() && p.Drawn() == fresh && m.ctx.Err() == nil
		return sure
	})
	if !tried || !sure {
		return nil
	}
	return t
}

// wording returns the phrases for [sym.Op].
func (t *trial) wording() []string {
	if t.unworded {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(t.phrases)))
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
		if m.advance() != nil || m.path.Stopped() != nil || m.raised > 0 {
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

// Enter implements [workflow.Observer].
func (t *trial) Enter(name string) { t.entered[name] = true }

// Read implements [workflow.Liveness]. Scope zero holds all that is outside the body.
func (t *trial) Read(scope int, name string, _ []string) {
	if scope == 0 {
		t.read[name] = true
	}
}

func (*trial) Return(string, sym.Value) {}
func (*trial) Prompting(sym.Value)      {}
func (*trial) Extracted(sym.Value)      {}

func (*trial) Parsed(sym.Value, *schema.Schema) {}
func (*trial) Open(int)                         {}
func (*trial) Write(int, string)                {}
