package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// evaluate returns an attribute's value as it is, uncopied. An error names the
// element as element.
func (m *machine) evaluate(n *node, element string, a *attr) (sym.Value, *failure) {
	if a.code == nil {
		return sym.Of(a.literal), nil
	}
	return m.run(n, element, a)
}

// run evaluates an attribute's source.
func (m *machine) run(n *node, element string, a *attr) (sym.Value, *failure) {
	code, err := a.code()
	if err != nil {
		return sym.Value{}, scriptFailure(n, a.failedTo(element), err)
	}
	v, err := m.realm.Eval(m.ctx, code, (*environment)(m), a.pos)
	if err != nil {
		return sym.Value{}, scriptFailure(n, a.failedTo(element), err)
	}
	return v, nil
}

func (a *attr) failedTo(element string) string {
	return fmt.Sprintf(`Failed to evaluate expression prop "%s={%s}" on <%s />: `, a.name, a.source, element)
}

// scriptFailure returns the failure for an error from JavaScript.
func scriptFailure(n *node, prefix string, err error) *failure {
	e := n.failureAfter(prefix, sym.Message(err))
	switch thrown, ok := errors.AsType[*expr.Error](err); {
	case !ok && (errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)):
		e.Cause, e.Halt, e.fate = workflow.Halted, &providers.Halt{Err: err}, final
	case !ok:
	case thrown.OverBudget:
		e.Cause, e.fate = workflow.OverBudget, refused
	case thrown.Unsupported:
		e.Cause, e.fate = workflow.Broken, refused
	case thrown.Syntax:
		e.Cause = workflow.Broken
	case thrown.Unbound:
		e.Cause = workflow.Unbound
	}
	return e
}

// evaluateProp returns an attribute's value as if copied through JSON, or undefined,
// which leaves the prop out. What JavaScript is to see still needs [sym.Clone].
func (m *machine) evaluateProp(n *node, a *attr) (sym.Value, *failure) {
	v, e := m.evaluate(n, n.name, a)
	if _, isText := v.KnownText(); e != nil || a.code == nil || isText {
		return v, e
	}
	if v, e = m.current(n, v); e != nil {
		return v, e
	}
	if m.path.Is(v, sym.Undefined, n.pos) {
		return sym.Of(value.Undefined{}), nil
	}
	copied := m.path.Copy(v, n.pos)
	if m.path.Is(copied, sym.Undefined, n.pos) || m.realm.BreaksJSON(v, n.pos) {
		return v, n.failureAfter(`Expression prop "`+a.name+`" on <`+n.name+` /> evaluated to a non-serializable value (`,
			sym.Concat(m.typeOf(v), sym.Of("). Props must be JSON-serializable.")))
	}
	return copied, nil
}

// absent reports whether the value of a prop leaves it out.
func absent(prop sym.Value) bool {
	known, ok := prop.Known()
	_, undefined := known.(value.Undefined)
	return ok && undefined
}

// evaluateAttrs pushes the values of a component's or a built-in's attributes.
func (m *machine) evaluateAttrs(f *frame) *failure {
	n := f.node
	if n.badBinding != nil {
		return n.badBinding
	}
	for i := range n.attrs {
		var v sym.Value
		if a := &n.attrs[i]; f.kind.builtin == nil || !a.operand {
			var e *failure
			if v, e = m.evaluateProp(n, a); e != nil {
				return e
			}
		}
		m.args = append(m.args, v)
	}
	return nil
}

// props gathers the values of an element's attributes.
func (m *machine) props(f *frame) sym.Value {
	var few [8]sym.Value
	names, values := make([]string, 0, len(few)), few[:0]
	for i := range f.node.attrs {
		if a := &f.node.attrs[i]; a.isProp(f.kind) && !absent(m.args[f.args+i]) {
			names, values = append(names, a.name), append(values, m.args[f.args+i])
		}
	}
	return sym.Record(names, values)
}

func (a *attr) isProp(k *kind) bool { return a.name != "slot" && (k.builtin == nil || !a.operand) }

// wrongProps returns the failure of an element whose props do not meet their schema.
func wrongProps(n *node, wrong *misfit) *failure {
	e := n.invalid("Prop validation failed for <"+n.name+" />:", wrong)
	if slices.ContainsFunc(wrong.known, func(issue schema.Issue) bool {
		// A required prop that is written is missing only when its value is undefined.
		return namesWrongProp(issue) && n.attr(value.As[string](issue.Params, "missingProperty")) == nil
	}) {
		e.Cause = workflow.Broken
	}
	return e
}

// namesWrongProp reports whether an issue is with which props are given.
func namesWrongProp(issue schema.Issue) bool {
	return issue.InstancePath == "" && (issue.Keyword == "required" || issue.Keyword == "additionalProperties")
}

// spellsOut reports whether an issue is with a built-in's constant prop, and so
// would come up in every run.
func (n *node) spellsOut(issue schema.Issue) bool {
	a := n.attr(propOf(issue))
	return a != nil && a.constant()
}

// propOf returns the name of the prop in which an issue lies.
func propOf(issue schema.Issue) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(issue.InstancePath, "/"), "/")
	return name
}

// constant reports whether an attribute's value depends on no binding.
func (a *attr) constant() bool {
	if a.code == nil {
		return true
	}
	code, err := a.code()
	return err == nil && len(code.Names()) == 0
}
