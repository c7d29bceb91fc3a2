package sample

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

const extraField = "unexpected"

// breaches returns values that are likely to break the schemas that a wish says
// are broken, and keep to the rest of it. Those that break many keywords at once
// come first, so that one scenario can stand for many mutants.
func (b *builder) breaches(w *wish, kept contract) (all []value.Value) {
	_, unmet := w.domain.Requirements()
	relaxed := *w
	relaxed.domain = sym.OfType(w.domain.Types &^ sym.Undefined)
	for _, r := range unmet {
		broken := contract{r.Schema, r.Node}
		for _, one := range broken.cases() {
			base := b.build(&relaxed, one)
			if o, ok := base.(*value.Object); ok && len(w.names) == 0 {
				all = append(all, value.ObjectOf(extraField, true), mistypedFields(o, one))
			}
			all = append(append(all, base), b.breachesOf(one, kept, base, w.place)...)
			if !kept.free() && !slices.ContainsFunc(all, func(v value.Value) bool { return kept.accepts(v) && w.granted(v) }) {
				base = b.build(&relaxed, kept)
				all = append(append(all, base), b.breachesOf(one, kept, base, w.place)...)
			}
		}
	}
	return lists.Filter(all, func(v value.Value) bool { return v != absent && !value.Larger(v, maxBytes) })
}

func mistypedFields(o *value.Object, c contract) *value.Object {
	wrong := value.NewObject(o.Len())
	for name := range o.All() {
		wrong.Set(name, mistyped(c.property(name)))
	}
	return wrong
}

// mistyped returns a value of a type that a contract does not allow. For a
// boolean that is the string "false", which is true to a careless workflow.
func mistyped(c contract) value.Value {
	sorts := c.caseOf(nil).sorts()
	return lists.Find([]value.Value{"false", 7.0, true, nil, value.NewArray()}, func(v value.Value) bool { return sym.TypeOf(v)&sorts == 0 })
}

// breachesOf returns copies of a valid value that are likely to break one keyword each.
// It leaves alone what another contract, which is to be kept, demands too.
func (b *builder) breachesOf(c, kept contract, valid value.Value, at place) (all []value.Value) {
	if at.depth > maxDepth || c.free() || value.Equal(c.node, kept.node) && value.At(c.node, "$ref") == nil {
		return nil
	}
	c, kept = c.caseOf(valid), kept.caseOf(valid)
	for keyword, demand := range c.keywords().All() {
		if keyword == "required" {
			demand = value.NewArray(lists.Filter(value.ItemsAt(demand), func(name value.Value) bool { return !value.SchemaRequires(kept.node, value.String(name)) })...)
		}
		all = append(all, b.violate(c, keyword, demand, valid, at)...)
	}
	if o, ok := valid.(*value.Object); ok {
		for _, name := range lists.Unique(append(o.Keys(), value.SchemaProperties(c.node).Keys()...)) {
			for _, v := range b.breachesOf(c.property(name), kept.property(name), fieldOf(o, name), at.field(name)) {
				all = append(all, with(o, name, v))
			}
		}
	}
	if list := value.ItemsAt(valid); len(list) > 0 {
		for i := range min(len(list), max(1, len(value.ItemsAt(c.node, "items")))) {
			for _, v := range b.breachesOf(c.item(i), kept.item(i), list[i], at.item(i)) {
				all = append(all, withItem(list, i, v))
			}
		}
	}
	const most = 2000
	return all[:min(len(all), most)]
}

func withItem(list []value.Value, i int, v value.Value) *value.Array {
	changed := slices.Clone(list)
	changed[i] = v
	return value.NewArray(changed...)
}

// violate returns values that are likely to break one keyword.
func (b *builder) violate(c contract, keyword string, demand, valid value.Value, at place) []value.Value {
	n, _ := demand.(float64)
	size, list := int(min(max(n, 0), maxBytes)), value.ItemsAt(valid)
	number, isNumber := valid.(float64)
	switch keyword {
	case "type":
		return []value.Value{mistyped(c), 0.5, "false", nil}
	case "enum", "const":
		if isNumber {
			return []value.Value{987654.0}
		}
		return []value.Value{"something else", valid != true}
	case "minimum":
		return []value.Value{n - 1, n - 0.5}
	case "maximum":
		return []value.Value{n + 1, n + 0.5}
	case "exclusiveMinimum", "exclusiveMaximum":
		return []value.Value{n}
	case "multipleOf":
		return []value.Value{number + min(1, n/2), number - min(1, n/2)}
	case "minLength":
		return []value.Value{strings.Repeat("x", max(0, size-1))}
	case "maxLength":
		return []value.Value{strings.Repeat("x", size+1)}
	case "pattern":
		return []value.Value{"no match!", "", "0"}
	case "minItems":
		return []value.Value{value.NewArray(list[:min(len(list), max(0, size-1))]...)}
	case "maxItems":
		if size < maxParts/8 {
			return []value.Value{b.extended(list, newWish(at), c, size+1)}
		}
	case "uniqueItems":
		return []value.Value{value.NewArray(slices.Repeat(list, 2)...)}
	case "contains":
		return []value.Value{value.NewArray()}
	case "not":
		return b.valid(c.part(demand), at, 2)
	}
	if o, ok := valid.(*value.Object); ok {
		return violateFields(o, keyword, demand)
	}
	return nil
}

func violateFields(o *value.Object, keyword string, demand value.Value) []value.Value {
	without := func(name string) value.Value { return o.Without(name) }
	switch keyword {
	case "minProperties":
		return []value.Value{value.NewObject(0)}
	case "additionalProperties", "patternProperties", "maxProperties", "propertyNames":
		return []value.Value{with(o, extraField, true), with(o, extraField, "text")}
	case "required":
		return lists.Map(lists.Map(value.ItemsAt(demand), value.String), without)
	case "dependencies":
		return lists.Map(o.Keys(), without)
	}
	return nil
}
