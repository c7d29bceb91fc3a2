package flow

import (
	"strings"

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
