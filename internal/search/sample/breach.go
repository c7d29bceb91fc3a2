package sample

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A breach is a value that its schema rejects.
type breach struct {
	value value.Value
	label string
}

const extraField = "unexpected"

// breaches returns a breach of each of the schema's keywords. Those that breach
// many at once come first, so that one scenario can stand for many mutants.
func (g *generator) breaches(valid []value.Value) []breach {
	node := g.schema.Resolve(g.schema.Value())
	var all []breach
	if o, ok := valid[0].(*value.Object); ok {
		keywords, _ := node.(*value.Object)
		declared := value.SchemaProperties(keywords)
		wrong := value.NewObject(o.Len())
		for name := range o.All() {
			sub, _ := declared.Get(name)
			wrong.Set(name, g.mistyped(sub))
		}
		all = append(all, breach{value.ObjectOf(extraField, true), "wrong fields"}, breach{wrong, "wrong types"})
	}
	// One breach of a keyword is enough, but it may take any of the valid values
	// to show the keyword, as when it stands in one branch of a union.
	labels := map[string]bool{}
	for _, base := range valid[:min(len(valid), maxListed)] {
		for _, b := range g.breachesOf(node, base, place{}) {
			if !labels[b.label] && len(g.schema.Validate(b.value)) > 0 {
				labels[b.label] = true
				all = append(all, b)
			}
		}
	}
	return slices.DeleteFunc(all, func(b breach) bool { return len(g.schema.Validate(b.value)) == 0 })
}

// mistyped returns a value of a type that a schema does not allow. For a
// boolean that is the string "false", which is true to a careless workflow.
func (g *generator) mistyped(node value.Value) value.Value {
	for _, v := range []value.Value{"false", 7.0, true, nil, value.NewArray(), value.NewObject(0)} {
		keywords, _ := g.schema.Resolve(node).(*value.Object)
		if kind, ok := keywords.Get("type"); ok && !g.schema.Accepts(value.ObjectOf("type", kind), v) {
			return v
		}
	}
	return nil
}

// breachesOf returns copies of a valid value that are likely to break one keyword each.
func (g *generator) breachesOf(node, valid value.Value, at place) (all []breach) {
	keywords, ok := g.schema.Resolve(node).(*value.Object)
	if !ok || at.depth > maxSchemaDepth {
		return nil
	}
	name := strings.TrimPrefix(at.path, ".")
	for keyword, demand := range keywords.All() {
		for i, v := range g.violate(keywords, keyword, demand, valid) {
			label := strings.TrimSpace(fmt.Sprintf("%s breaks %s", name, keyword))
			if keyword == "required" {
				label = strings.TrimPrefix(at.field(value.String(value.ItemsAt(demand)[i])).path, ".") + " missing"
			}
			all = append(all, breach{v, label})
		}
		if keyword == "anyOf" || keyword == "oneOf" || keyword == "allOf" {
			for _, branch := range value.ItemsAt(demand) {
				all = append(all, g.breachesOf(branch, valid, place{at.path, at.name, at.depth + 1})...)
			}
		}
	}
	return append(all, g.breachesInside(keywords, valid, at)...)
}

func (g *generator) breachesInside(keywords *value.Object, valid value.Value, at place) (all []breach) {
	if o, ok := valid.(*value.Object); ok {
		declared := value.SchemaProperties(keywords)
		for name, node := range declared.All() {
			field, _ := o.Get(name)
			for _, b := range g.breachesOf(node, field, at.field(name)) {
				all = append(all, breach{with(o, name, b.value), b.label})
			}
		}
	}
	if list := value.ItemsAt(valid); len(list) > 0 {
		node, _ := keywords.Get("items")
		for _, b := range g.breachesOf(node, list[0], at.item(0)) {
			all = append(all, breach{value.NewArray(append([]value.Value{b.value}, list[1:]...)...), b.label})
		}
	}
	return all
}

// violate returns candidates that break one keyword; for required, one per name.
func (g *generator) violate(keywords *value.Object, keyword string, demand, valid value.Value) []value.Value {
	n, _ := demand.(float64)
	size := int(min(n, maxListed*maxListed))
	o, isObject := valid.(*value.Object)
	list := value.ItemsAt(valid)
	switch {
	case keyword == "type", keyword == "anyOf", keyword == "oneOf":
		return []value.Value{g.mistyped(keywords), 0.5, "false"}
	case keyword == "enum", keyword == "const":
		if _, isNumber := valid.(float64); isNumber {
			return []value.Value{987654.0}
		}
		return []value.Value{"something else", valid != true}
	case keyword == "minimum":
		return []value.Value{n - 1}
	case keyword == "maximum":
		return []value.Value{n + 1}
	case keyword == "exclusiveMinimum", keyword == "exclusiveMaximum":
		return []value.Value{n}
	case keyword == "multipleOf":
		base, _ := valid.(float64)
		return []value.Value{base + min(1, n/2)}
	case keyword == "minLength":
		return []value.Value{strings.Repeat("x", max(0, size-1))}
	case keyword == "maxLength":
		return []value.Value{strings.Repeat("x", size+1)}
	case keyword == "pattern":
		return []value.Value{"no match!", "", "0"}
	case keyword == "minItems":
		return []value.Value{value.NewArray(list[:min(len(list), max(0, size-1))]...)}
	case keyword == "maxItems" && len(list) > 0:
		return []value.Value{value.NewArray(slices.Repeat(list[:1], size+1)...)}
	case keyword == "uniqueItems":
		return []value.Value{value.NewArray(slices.Repeat(list, 2)...)}
	case keyword == "contains":
		return []value.Value{value.NewArray()}
	case keyword == "minProperties":
		return []value.Value{value.NewObject(0)}
	case isObject && (keyword == "additionalProperties" || keyword == "maxProperties" || keyword == "propertyNames"):
		return []value.Value{with(o, extraField, true), with(o, extraField, "text")}
	case isObject && keyword == "required":
		var all []value.Value
		for _, name := range value.ItemsAt(demand) {
			all = append(all, o.Without(value.String(name)))
		}
		return all
	}
	return nil
}

func with(o *value.Object, key string, v value.Value) *value.Object {
	changed := o.Clone()
	changed.Set(key, v)
	return changed
}
