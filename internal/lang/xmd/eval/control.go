package eval

import (
	"math"

	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/markdown"
	"github.com/rehearse/rehearse/internal/workflow"
)

func stepLet(m *machine, f *frame) *failure {
	n := f.node
	if a := n.attr("value"); a != nil {
		v, e := m.evaluate(n, n.name, a)
		if e == nil {
			e = checkSize(n, v.value)
		}
		if e != nil {
			return m.reject(e.locate())
		}
		return m.yield(v)
	}
	if f.phase == starting {
		if n.constant != nil {
			if v, ok := n.constant(); ok {
				return m.yield(operand{value: v})
			}
		}
		m.collect(f)
		f.place.capture = true
		return f.expand(n.content, expanded)
	}
	if m.printedInstead(f) {
		return nil
	}
	body := m.own(f)
	text, err := selectFrom(n, body.text)
	if err != nil {
		m.abandon()
		return n.misuse(`<Let> cannot use its "select" prop: %s`, err)
	}
	if n.selector != "" {
		body.taint = m.input.Tracker.Derive(body.taint)
		m.input.Tracker.Compute(body.taint, n.pos, func() string { return n.selector + "\n" + body.text })
	}
	return m.yield(operand{text, body.taint})
}

// selectFrom returns what a <Let> binds, given its rendered body.
func selectFrom(n *node, body string) (string, error) {
	if body = value.TrimEnd(body); n.selector == "" {
		return body, nil
	}
	return markdown.Select(body, n.selector)
}

func stepIf(m *machine, f *frame) *failure {
	n := f.node
	if f.phase != starting {
		return m.end()
	}
	condition, e := m.evaluate(n, n.name, &n.attrs[0])
	if e != nil {
		return m.reject(e.locate())
	}
	m.input.Tracker.Branch(condition.taint, n.pos)
	if value.Truthy(condition.value) {
		m.input.Reach(n.exits[0])
		return f.expand(n.content, expanded)
	}
	m.input.Reach(n.exits[1])
	return f.expand(n.aside, elsewhere)
}

func stepLoop(m *machine, f *frame) *failure {
	if f.phase == starting {
		var e *failure
		if f.limit, e = m.loopBound(f.node); e != nil {
			return m.reject(e.locate())
		}
		f.place.loop = m.index()
	}
	if f.flag {
		return m.end()
	}
	if f.count == f.limit {
		m.input.Reach(f.node.exits[0])
		return m.end()
	}
	f.count++
	return f.expand(f.node.content, expanded)
}

func (m *machine) loopBound(n *node) (int, *failure) {
	bound, e := m.evaluateProp(n, n.attr("max"))
	if e != nil {
		return 0, e
	}
	m.steer(n, bound.taint)
	return checkBound(n, bound.value)
}

func checkBound(n *node, bound value.Value) (int, *failure) {
	rounds, ok := bound.(float64)
	switch {
	case !ok:
		return 0, n.misuse(`Prop "max" on %s must be a positive integer, not %s.`, loopTag(n), describeType(bound))
	case rounds < 1 || rounds != math.Trunc(rounds) || math.IsInf(rounds, 0):
		return 0, n.misuse(`Prop "max" on %s must be a positive integer. Got: %s.`, loopTag(n), value.JSON(bound))
	}
	return int(min(rounds, math.MaxInt32)), nil
}

func loopTag(n *node) string {
	if name := n.literal("name"); name != "" {
		return `<Loop name="` + name + `">`
	}
	return "<Loop>"
}

func describeType(v value.Value) string {
	switch v.(type) {
	case nil:
		return "null"
	case *value.Array:
		return "an array"
	case *value.Object:
		return "an object"
	}
	return "a " + value.TypeOf(v)
}

func stepBreak(m *machine, f *frame) *failure {
	m.frames[f.place.loop].flag = true
	return m.end()
}

func stepEach(m *machine, f *frame) *failure {
	n := f.node
	if f.phase == starting {
		if e := m.startEach(f); e != nil {
			return m.reject(e)
		}
	}
	m.closeScopes(f.scopes)
	list, _ := f.held.value.(*value.Array)
	if f.count < len(list.Items) && (f.count == 0 || !m.breaking(f)) {
		m.input.Reach(n.exits[0])
		f.place.scope = m.openCopy(m.site())
		m.bind(n.literal("let"), operand{list.Items[f.count], f.held.taint.Index(f.count)})
		f.count++
		return f.expand(n.content, expanded)
	}
	switch {
	case n.as == "":
		return m.end()
	case m.printedInstead(f):
		return nil
	}
	return m.yield(m.own(f).operand())
}

func (m *machine) startEach(f *frame) *failure {
	n := f.node
	list, e := m.evaluateProp(n, n.attr("in"))
	if e != nil {
		return e
	}
	if _, ok := list.value.(*value.Array); !ok {
		e := n.errorf(`Prop "in" on <Each /> must resolve to an array.`)
		if n.attr("in").constant() {
			e.Cause = workflow.Broken
		}
		return e
	}
	if f.held = list; n.as != "" {
		m.collect(f)
	}
	switch length := list.taint.Field("length"); {
	case length == nil:
	case m.workflow.hasEffects(n):
		m.steer(n, length)
	case !f.place.discard:
		m.write("", m.input.Tracker.Derive(length))
	}
	return nil
}

func stepPrintErrors(m *machine, f *frame) *failure {
	if f.phase == expanded {
		return m.end()
	}
	if f.place.mode != throwMode {
		f.place.mode = printMode
	}
	return f.expand(f.node.content, expanded)
}
