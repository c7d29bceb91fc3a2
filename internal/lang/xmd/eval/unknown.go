package eval

import (
	"context"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
)

// These help with values that may be unknown, or may come from outside.

func trimEnd(p *sym.Path, text sym.Value) sym.Value {
	if known, ok := text.KnownText(); ok && text.Kind() == sym.PlainKind {
		return text.With(value.TrimEnd(known))
	}
	return p.TrimEnd(text)
}

// messageAbout returns the message of an error, which may repeat a part of v.
func messageAbout(err error, v sym.Value) sym.Value {
	if known, ok := sym.Message(err).KnownText(); ok {
		return sym.Computed(known, v)
	}
	return sym.Message(err)
}

var typeOfOp = sym.Func("name of the type", "the type of a value", sym.String, func(v value.Value) value.Value { return value.TypeOf(v) })

func (m *machine) typeOf(v sym.Value) sym.Value { return m.path.Apply(typeOfOp, v) }

// require returns a value that an element cannot go on without, and leaves it in
// *v so that keys tell which one was decided on. If it stays unknown, the path has
// stopped and the result means nothing.
func (m *machine) require(n *node, v *sym.Value, what string) value.Value {
	known, ok := v.Known()
	if !ok {
		known, _ = m.path.Require(*v, use(n, what), n.pos)
		*v = v.With(known)
	}
	return known
}

// use says what a value is for, as in "the path of <File>".
func use(n *node, what string) string {
	if n.block != nil {
		return "the " + what + " of a block"
	}
	return "the " + what + " of <" + n.name + ">"
}

// gap stops the path where the search cannot follow every run.
func (m *machine) gap(n *node, format string, args ...any) *failure {
	return n.overBudget("%s", m.path.Stop(n.pos, format, args...))
}

// aside returns a run that is in the body of a document, and sees only some
// bindings. It renders what it is given to expand, and fails at any error.
func (w *Workflow) aside(input workflow.Input, doc *Document, names []string, values []sym.Value) *machine {
	m := w.start(input)
	m.ctx = context.Background()
	m.open(scope{parent: none, caller: none})
	for i, name := range names {
		m.bind(name, values[i])
	}
	f := m.top()
	f.doc, f.phase, f.place.mode = doc, expanded, throwMode
	return m
}
