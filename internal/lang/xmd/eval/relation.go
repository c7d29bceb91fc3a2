package eval

import (
	"context"
	"errors"
	"math"
	"sync"

	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// These are the tests of assertions.

func truthy(m *machine, actual, _ sym.Value) (bool, error) {
	return m.path.Decide(actual, m.top().node.pos), nil
}

func nullish(m *machine, actual, _ sym.Value) (bool, error) {
	return m.path.Is(actual, sym.Nullish, m.top().node.pos), nil
}

func equal(m *machine, actual, expected sym.Value) (bool, error) {
	a, aKnown := actual.Known()
	b, bKnown := expected.Known()
	switch {
	case aKnown && bKnown:
		return m.realm.Equal(a, b), nil
	case m.bothMayBeObjects(actual, expected) && (m.realm.MayHide(actual) || m.realm.MayHide(expected)):
		return m.path.Decide(m.path.Untracked("whether two objects differ in more than their items and fields", sym.Boolean), m.top().node.pos), nil
	}
	return m.equalBy(deepEqualOp, m.realm.Current(actual), m.realm.Current(expected)), nil
}

func same(m *machine, actual, expected sym.Value) (bool, error) {
	switch {
	case !m.bothMayBeObjects(actual, expected):
		return m.equalBy(sameOp, actual, expected), nil
	case m.path != nil: // the search does not follow the identity of objects
		return m.path.Decide(m.path.Untracked("whether two objects are the same one", sym.Boolean), m.top().node.pos), nil
	}
	a, _ := actual.Known()
	b, _ := expected.Known()
	return m.realm.Same(a, b), nil
}

func (m *machine) bothMayBeObjects(a, b sym.Value) bool {
	return !m.path.Types(a).Within(sym.Primitive) && !m.path.Types(b).Within(sym.Primitive)
}

var deepEqualOp, sameOp = equalityOp("deep equality", value.StrictlyEqual), equalityOp("Object.is", value.Same)

func equalityOp(name string, alike func(a, b value.Value) bool) *sym.Op {
	return &sym.Op{
		Name: name, What: "an assertion that two values are equal", Result: sym.Boolean,
		Apply: func(args []value.Value) (value.Value, error) { return alike(args[0], args[1]), nil },
	}
}

// equalBy decides on an equality, which is === for any primitive but a zero or NaN.
func (m *machine) equalBy(op *sym.Op, a, b sym.Value) bool {
	ordinary := func(v sym.Value) bool {
		d := m.path.Domain(v)
		return d.Types.Within(sym.Primitive&^sym.NaN) && !d.Has(0.0) && !d.Has(math.Copysign(0, -1))
	}
	pos := m.top().node.pos
	if a.IsKnown() && b.IsKnown() {
		return m.path.Decide(m.path.Apply(op, a, b), pos)
	}
	if ordinary(a) || ordinary(b) {
		return m.path.Decide(m.path.Equals(a, b), pos)
	}
	if m.path.Types(a) == sym.Number && !m.path.Decide(m.path.Equals(a, b), pos) {
		return false
	}
	return m.path.Decide(m.path.Apply(op, a, b), pos)
}

func includes(m *machine, actual, expected sym.Value) (bool, error) {
	if err := m.mustBeText(actual); err != nil {
		return false, err
	}
	if err := m.mustBeText(expected); err != nil {
		return false, err
	}
	return m.path.Decide(m.path.Includes(actual, expected), m.top().node.pos), nil
}

func (m *machine) mustBeText(v sym.Value) error {
	if m.path.Is(v, sym.String, m.top().node.pos) {
		return nil
	}
	return &sym.Error{Message: sym.Concat(sym.Of(`expected a string "actual"/"expected" value, got `), m.typeOf(v))}
}

func matchesRegexp(m *machine, actual, expected sym.Value) (bool, error) {
	if err := m.mustBeText(actual); err != nil {
		return false, err
	}
	pattern := m.regexp(m.top().node, &expected)
	if pattern == nil {
		return false, errors.New("match assertions require a RegExp through the expected prop — use expected={/pattern/}")
	}
	if known, ok := actual.KnownText(); ok {
		return m.realm.Match(m.ctx, pattern, known)
	}
	pos := m.top().node.pos
	return m.path.Decide(m.path.Apply(&sym.Op{
		Name: "assert a match of " + value.String(pattern), What: "an assertion that free text matches " + value.String(pattern), Pos: pos,
		Result: sym.Boolean, Hints: []value.Value{pattern},
		Apply: func(args []value.Value) (value.Value, error) {
			return new(expr.Realm).Match(context.Background(), pattern, value.String(args[0]))
		},
	}, actual), pos), nil
}

// regexp returns a value that is a regular expression, or nil.
func (m *machine) regexp(n *node, v *sym.Value) *value.Regexp {
	if !m.path.Is(*v, sym.Other, n.pos) {
		return nil
	}
	pattern, _ := m.require(n, v, "pattern").(*value.Regexp)
	return pattern
}

// ordered leaves a comparison, and all its coercions, to JavaScript.
func ordered(operator string) func(*machine, sym.Value, sym.Value) (bool, error) {
	compile := sync.OnceValues(func() (*expr.Program, error) { return expr.Compile("actual " + operator + " expected") })
	return func(m *machine, actual, expected sym.Value) (bool, error) {
		program, err := compile()
		if err != nil {
			return false, err
		}
		pos := m.top().node.pos
		holds, err := m.realm.Eval(m.ctx, program, comparands{actual, expected}, pos)
		return err == nil && m.path.Decide(holds, pos), err
	}
}

type comparands struct{ actual, expected sym.Value }

func (c comparands) Lookup(name string, _ []string) (sym.Value, bool) {
	if name == "actual" {
		return c.actual, true
	}
	return c.expected, true
}
