package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
	"github.com/rehearse/rehearse/providers"
)

// evaluate returns an attribute's value as it is, uncopied. An error names the
// element as element.
func (m *machine) evaluate(n *node, element string, a *attr) (operand, *failure) {
	if a.code == nil {
		return operand{value: m.detach(a.literal)}, nil
	}
	return m.run(n, element, a)
}

// run evaluates an attribute's source.
func (m *machine) run(n *node, element string, a *attr) (operand, *failure) {
	code, err := a.code()
	if err != nil {
		return operand{}, scriptFailure(n, a.failedTo(element), err)
	}
	v, taint, err := m.realm.Eval(m.ctx, code, (*environment)(m), a.pos)
	if err != nil {
		return operand{}, scriptFailure(n, a.failedTo(element), err)
	}
	return operand{v, taint}, nil
}

func (a *attr) failedTo(element string) string {
	return fmt.Sprintf(`Failed to evaluate expression prop "%s={%s}" on <%s />: `, a.name, a.source, element)
}

// scriptFailure returns the failure for an error from JavaScript.
func scriptFailure(n *node, prefix string, err error) *failure {
	e := n.errorf("%s%s", prefix, err)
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

// evaluateProp returns an attribute's value as if copied through JSON.
func (m *machine) evaluateProp(n *node, a *attr) (operand, *failure) {
	v, e := m.evaluate(n, n.name, a)
	if e != nil || a.code == nil {
		return v, e
	}
	if v.value, e = m.current(n, v.value); e != nil {
		return v, e
	}
	copied, ok := value.Copy(v.value)
	if !ok {
		return v, n.errorf(`Expression prop "%s" on <%s /> evaluated to a non-serializable value (%s). Props must be JSON-serializable.`,
			a.name, n.name, value.TypeOf(v.value))
	}
	return operand{m.detach(copied), v.taint}, nil
}

// evaluateAttrs pushes the values of a component's or a built-in's attributes.
func (m *machine) evaluateAttrs(f *frame) *failure {
	n := f.node
	if n.badBinding != nil {
		return n.badBinding
	}
	for i := range n.attrs {
		var v operand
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
func (m *machine) props(f *frame) operand {
	props := value.NewObject(len(f.node.attrs))
	all := operand{value: props}
	for i := range f.node.attrs {
		if a, v := &f.node.attrs[i], m.args[f.args+i]; a.isProp(f.kind) {
			props.Set(a.name, v.value)
			if v.taint != nil {
				all.taint = all.taint.With(a.name, v.taint)
			}
		}
	}
	return all
}

func (a *attr) isProp(k *kind) bool { return a.name != "slot" && (k.builtin == nil || !a.operand) }

// checkProps fills in defaults, and validates.
func (m *machine) checkProps(n *node, contract *schema.Schema, props operand) (operand, *failure) {
	m.input.Tracker.Validate(props.taint, contract, n.pos)
	filled, issues := contract.Complete(props.value)
	if len(issues) > 0 {
		e := n.invalid("Prop validation failed for <"+n.name+" />:", issues, nil)
		if slices.ContainsFunc(issues, namesWrongProp) {
			e.Cause = workflow.Broken
		}
		return props, e
	}
	return operand{m.detach(filled), props.taint}, nil
}

// namesWrongProp reports whether an issue is with the call itself, whatever
// values it is given.
func namesWrongProp(issue schema.Issue) bool {
	return issue.InstancePath == "" && (issue.Keyword == "required" || issue.Keyword == "additionalProperties")
}

// spellsOut reports whether an issue is with a built-in's constant prop, and so
// would come up in every run.
func (n *node) spellsOut(issue schema.Issue) bool {
	name, _, _ := strings.Cut(strings.TrimPrefix(issue.InstancePath, "/"), "/")
	a := n.attr(name)
	return a != nil && a.constant()
}

// constant reports whether an attribute's value depends on no binding.
func (a *attr) constant() bool {
	if a.code == nil {
		return true
	}
	code, err := a.code()
	return err == nil && len(code.Names()) == 0
}

// detach gives data an identity of its own, as upstream's copies have. Only
// JavaScript that changes data can tell, so other runs go on sharing.
func (m *machine) detach(v value.Value) value.Value {
	if m.workflow.scripted || m.realm.Stateful() {
		return value.Clone(v)
	}
	return v
}
