package flow

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// An Op compares a field.
type Op string

// The operators.
const (
	Eq       Op = "eq"
	Ne       Op = "ne"
	Lt       Op = "lt"
	Le       Op = "le"
	Gt       Op = "gt"
	Ge       Op = "ge"
	In       Op = "in"
	Contains Op = "contains"
	Present  Op = "present"
	Absent   Op = "absent"
)

func operators() []Op { return []Op{Eq, Ne, Lt, Le, Gt, Ge, In, Contains, Present, Absent} }

// An Operand says what value an operator takes.
type Operand string

// The sorts of operand.
const (
	NoValue   Operand = "none"
	OneValue  Operand = "one"
	ValueList Operand = "list"
)

// operand returns what value the operator takes.
func (op Op) operand() Operand {
	switch op {
	case Present, Absent:
		return NoValue
	case In:
		return ValueList
	}
	return OneValue
}

func (op Op) ordered() bool { return op == Lt || op == Le || op == Gt || op == Ge }

// matches applies the operator. A nil field is absent, and matches only Absent.
func (op Op) matches(field, operand value.Value) bool {
	if field == nil {
		return op == Absent
	}
	switch op {
	case Eq:
		return value.Equal(field, operand)
	case Ne:
		return !value.Equal(field, operand)
	case In:
		return value.Contains(value.ItemsAt(operand), field)
	case Contains:
		if text, ok := field.(string); ok {
			part, ok := operand.(string)
			return ok && strings.Contains(text, part)
		}
		return value.Contains(value.ItemsAt(field), operand)
	case Present, Absent:
		return op == Present
	}
	a, ok := field.(float64)
	b, _ := operand.(float64)
	return ok && (a < b && (op == Lt || op == Le) || a > b && (op == Gt || op == Ge) || a == b && (op == Le || op == Ge))
}

// decide applies a term's operator to a field that may be unknown. It asks as an
// invariant would, so that a rule and an invariant can settle each other.
func (c *Condition) decide(path *sym.Path, field sym.Value) bool {
	if path.Is(field, sym.Nullish, c.Pos) {
		return c.Op == Absent
	}
	if known, ok := field.Known(); ok {
		return c.Op.matches(known, c.Value)
	}
	holds := func(condition sym.Value) bool { return path.Decide(condition, c.Pos) }
	equals := func(v value.Value) bool { return holds(path.Equals(field, sym.Of(v))) }
	operand, constants := sym.Of(c.Value), c.constants()
	switch simple := sym.OneOf(constants...).Types; {
	case c.Op.operand() == NoValue:
		return c.Op == Present
	case !simple.Within(sym.Primitive &^ sym.NaN), c.Op.ordered() && simple != sym.Number:
	case c.Op == Eq, c.Op == Ne, c.Op == In:
		return slices.ContainsFunc(constants, equals) != (c.Op == Ne)
	case c.Op == Lt:
		return holds(path.Less(field, operand))
	case c.Op == Gt:
		return holds(path.Less(operand, field))
	case c.Op == Le:
		return holds(path.AtMost(field, operand))
	case c.Op == Ge:
		return holds(path.AtMost(operand, field))
	case path.Is(field, sym.String, c.Pos):
		return simple == sym.String && holds(path.Includes(field, operand))
	}
	test := sym.Func(string(c.Op)+" "+value.JSON(c.Value), "the rule's test of "+c.Field.Name, sym.Boolean, func(v value.Value) value.Value {
		return c.Op.matches(v, c.Value)
	})
	test.Pos, test.Hints = c.Pos, constants
	return holds(path.Apply(test, field))
}

// constants returns each value with which a term compares its field.
func (c *Condition) constants() []value.Value {
	switch c.Op.operand() {
	case NoValue:
		return nil
	case ValueList:
		return value.ItemsAt(c.Value)
	}
	return []value.Value{c.Value}
}

// matches evaluates a condition from left to right, and no further than it must.
func (c *Condition) matches(term func(*Condition) bool) bool {
	if c.Group == "" {
		return term(c)
	}
	decisive := c.Group == Any
	for _, member := range c.Members {
		if member.matches(term) == decisive {
			return decisive
		}
	}
	return !decisive
}
