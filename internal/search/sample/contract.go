package sample

import (
	"strings"

	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A contract is a part of a schema. The zero contract accepts anything.
type contract struct {
	schema *schema.Schema
	node   value.Value
}

// anySchema judges the nodes that belong to no schema.
var anySchema, _ = schema.Compile(true)

func (c contract) part(node value.Value) contract { return contract{c.judge(), node} }

func (c contract) judge() *schema.Schema {
	if c.schema == nil {
		return anySchema
	}
	return c.schema
}

func (c contract) free() bool { return c.node == nil || c.node == true }

func (c contract) accepts(v value.Value) bool { return c.free() || c.schema.Accepts(c.node, v) }

func (c contract) keywords() *value.Object { return value.ObjectAt(c.node) }

// and adds the demands of a node whose references mean the same here.
func (c contract) and(node value.Value) contract {
	if c.free() || c.node == node {
		return c.part(node)
	}
	return c.part(value.ObjectOf("allOf", value.NewArray(c.node, node)))
}

// meeting adds the schemas that a domain's values meet, as far as they combine.
func (c contract) meeting(d sym.Domain) contract {
	met, _ := d.Requirements()
	for _, r := range met {
		switch {
		case c.free():
			c = contract{r.Schema, r.Node}
		case r.Schema.JSON() == c.schema.JSON():
			c = c.and(r.Node)
		default:
			if node := r.Schema.Resolve(r.Node); !strings.Contains(value.JSON(node), `"$ref"`) {
				c = c.and(node)
			}
		}
	}
	return c
}

// cases returns a contract for each way to meet this one, each with all its
// keywords in one object.
func (c contract) cases() (cases []contract) {
	if c.free() {
		return []contract{c}
	}
	const mostSplits = 64
	open := []value.Value{c.node}
	for splits := 0; len(open) > 0 && splits < mostSplits; splits++ {
		node := c.schema.Resolve(open[0])
		narrower := schema.Cases(value.ObjectAt(node))
		if open = append(narrower, open[1:]...); narrower == nil && node != false {
			cases = append(cases, c.part(node))
		}
	}
	return cases
}

// caseOf returns the case that a value meets, or else the first.
func (c contract) caseOf(v value.Value) contract {
	cases := c.cases()
	for _, one := range cases {
		if len(cases) == 1 || one.accepts(v) {
			return one
		}
	}
	if len(cases) > 0 {
		return cases[0]
	}
	return contract{}
}

// property returns what one case demands of a field.
func (c contract) property(name string) contract {
	return c.part(c.judge().Property(c.keywords(), name))
}

// item returns what one case demands of an item.
func (c contract) item(i int) contract {
	node := value.At(c.node, "items")
	if tuple, ok := node.(*value.Array); ok && i < len(tuple.Items) {
		node = tuple.Items[i]
	} else if ok {
		node = value.At(c.node, "additionalItems")
	}
	return c.part(node)
}

// inside returns what any case allows of a field or an item.
func (c contract) inside(name string) contract {
	either := value.NewArray()
	for _, one := range c.cases() {
		inner := one.property(name)
		if i, ok := value.ArrayIndex(name); ok && one.sorts()&sym.Array != 0 {
			inner = one.item(int(i))
		}
		if inner.free() {
			return contract{}
		}
		either.Items = append(either.Items, inner.node)
	}
	if len(either.Items) == 1 {
		return c.part(either.Items[0])
	}
	return c.part(value.ObjectOf("anyOf", either))
}

var sortsByName = map[value.Value]sym.Types{
	"null": sym.Null, "boolean": sym.Boolean, "integer": sym.Number, "number": sym.Number,
	"string": sym.String, "array": sym.Array, "object": sym.Object,
}

// sorts returns those that one case allows.
func (c contract) sorts() (sorts sym.Types) {
	declared := value.At(c.node, "type")
	if declared == nil {
		return sym.JSON
	}
	sorts = sortsByName[declared]
	for _, name := range value.ItemsAt(declared) {
		sorts |= sortsByName[name]
	}
	if value.At(c.node, "nullable") == true {
		sorts |= sym.Null
	}
	return sorts
}

// listed returns the values that one case names, or nil.
func (c contract) listed() []value.Value {
	if constant, ok := c.keywords().Get("const"); ok {
		return []value.Value{constant}
	}
	return value.ItemsAt(c.node, "enum")
}

// limit reads a numeric keyword of one case.
func (c contract) limit(keyword string, otherwise float64) float64 {
	if limit, ok := value.At(c.node, keyword).(float64); ok {
		return limit
	}
	return otherwise
}
