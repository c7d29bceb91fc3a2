package eval

import (
	"math"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/markdown"
)

func stepLet(m *machine, f *frame) *failure {
	n := f.node
	if a := n.attr("value"); a != nil {
		v, e := m.evaluate(n, n.name, a)
		if e == nil {
			e = checkSize(n, v)
		}
		if e != nil {
			return m.reject(e.locate())
		}
		return m.yield(v)
	}
	if f.phase == starting {
		if n.constant != nil {
			if v, ok := n.constant(); ok {
				return m.yield(v)
			}
		}
		f.collect()
		f.place.capture = true
		return f.expand(n.content, expanded)
	}
	if m.printedInstead(f) {
		return nil
	}
	text, err := selectFrom(m.path, n, m.own(f))
	if err != nil {
		m.abandon()
		return n.misuse(`<Let> cannot use its "select" prop: %s`, err)
	}
	return m.yield(text)
}

// selectFrom returns what a <Let> binds, given its rendered body.
func selectFrom(p *sym.Path, n *node, body sym.Value) (sym.Value, error) {
	if body = trimEnd(p, body); n.selector == "" {
		return body, nil
	}
	selector, err := markdown.CompileSelector(n.selector)
	if err != nil {
		return body, err
	}
	if known, ok := body.KnownText(); ok {
		selected, err := selector.Select(known)
		return sym.Computed(selected, body), err
	}
	return p.Apply(&sym.Op{
		Name: "select " + n.selector, What: `<Let select="` + n.selector + `">`, Pos: n.pos, Result: sym.String, Hints: []value.Value{"```"},
		Apply: func(args []value.Value) (value.Value, error) { return selector.Select(value.String(args[0])) },
	}, body), nil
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
	if m.path.Decide(condition, n.pos) {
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
	return checkBound(n, m.require(n, &bound, "max"))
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

func stepPrintErrors(m *machine, f *frame) *failure {
	if f.phase == expanded {
		return m.end()
	}
	if f.place.mode != throwMode {
		f.place.mode = printMode
	}
	return f.expand(f.node.content, expanded)
}
