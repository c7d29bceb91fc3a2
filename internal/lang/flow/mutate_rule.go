package flow

import (
	"cmp"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/value"
)

func (m *mutator) rule(rule *Rule) {
	// There is no constant condition, but every field is either present or absent.
	var field string
	rule.When.walk(func(c *Condition) { field = cmp.Or(field, c.FieldName) })
	cases := []*Condition{{FieldName: field, Op: Present}, {FieldName: field, Op: Absent}}
	m.add("force-branch", rule.When.Place, rule.When.Words(), "always", replacing(rule.When.Place, (&Condition{Group: Any, Members: cases}).yaml()))
	m.add("force-branch", rule.When.Place, rule.When.Words(), "never", replacing(rule.When.Place, (&Condition{Group: All, Members: cases}).yaml()))
	rule.When.walk(func(c *Condition) {
		if c.Group == "" {
			m.term(c)
		} else {
			m.group(c)
		}
	})
}

func (m *mutator) group(c *Condition) {
	if len(c.Members) < 2 {
		return
	}
	swapped := All
	if c.Group == All {
		swapped = Any
	}
	key := c.node.Fields[0].Key
	at := Place{Pos: key.Pos, node: key}
	// The key keeps any quotes, without which JSON's {"all":[ would not be a map.
	m.replace("swap-operator", at, strings.Replace(m.written(at), string(c.Group), string(swapped), 1))
	for i, member := range c.Members {
		m.add("drop-operand", member.Place, member.Words(), "", removing(c.get(string(c.Group)), i))
	}
}

func (m *mutator) term(c *Condition) {
	op, operand := c.get("op"), c.get("value")
	if opposite := opposites[c.Op]; opposite != "" {
		m.replace("negate-operand", op, string(opposite))
	}
	if n, ok := c.Value.(float64); ok && c.Op != Contains {
		for _, moved := range []float64{n - 1, n + 1} {
			if c.operandType().holds(moved) {
				m.replace("move-comparison", operand, value.Number(moved))
			}
		}
	}
	// For whole numbers, moving the constant has already moved the edge.
	if c.Op.ordered() && c.Field.Type != Integer {
		m.replace("move-comparison", op, string(map[Op]Op{Lt: Le, Le: Lt, Gt: Ge, Ge: Gt}[c.Op]))
	}
	switch c.Op {
	case Contains:
		// No operator is its opposite, so make it hold for any value, and for none.
		for _, op := range []Op{Present, Absent} {
			forced := &Condition{FieldName: c.FieldName, Op: op}
			m.add("force-operand", c.Place, c.Words(), forced.Words(), replacing(c.Place, forced.yaml()))
		}
	case In:
		none := &Condition{Group: All}
		for i, v := range c.constants() {
			none.Members = append(none.Members, &Condition{FieldName: c.FieldName, Op: Ne, Value: v})
			if len(c.constants()) > 1 {
				m.add("drop-operand", operand.item(i), value.JSON(v), "", removing(operand, i))
			}
		}
		m.add("negate-operand", c.Place, c.Words(), none.Words(), replacing(c.Place, none.yaml()))
	}
}

// opposites leaves out in and contains, which have none.
var opposites = map[Op]Op{Eq: Ne, Ne: Eq, Lt: Ge, Ge: Lt, Le: Gt, Gt: Le, Present: Absent, Absent: Present}

// yaml writes a condition in flow style, which fits wherever a map does.
func (c *Condition) yaml() string {
	if c.Group != "" {
		return "{" + string(c.Group) + ": [" + strings.Join(lists.Map(c.Members, (*Condition).yaml), ", ") + "]}"
	}
	text := "{field: " + scalar(c.FieldName) + ", op: " + string(c.Op)
	if c.Value != nil {
		text += ", value: " + value.JSON(c.Value)
	}
	return text + "}"
}
