package sample

import (
	"iter"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

const (
	extraField  = "unexpected"
	maxBreaches = 2000
)

// breaches yields values that are likely to break the schemas that a wish says
// are broken, and keep to the rest of it. Those that break many keywords at once
// come first, so that one scenario can stand for many mutants.
func (b *builder) breaches(w *wish, kept contract) iter.Seq[value.Value] {
	return func(yield func(value.Value) bool) {
		_, unmet := w.domain.Requirements()
		relaxed, left := *w, maxBreaches
		relaxed.domain = sym.OfType(w.domain.Types &^ sym.Undefined)
		offer := func(v value.Value) bool {
			left--
			return left > 0 && b.ctx.Err() == nil && (v == absent || value.Larger(v, maxBytes) || yield(v))
		}
		for _, r := range unmet {
			for _, one := range (contract{r.Schema, r.Node}).cases() {
				base := b.build(&relaxed, one)
				if o, ok := base.(*value.Object); ok && len(w.names) == 0 && (!offer(value.ObjectOf(extraField, true)) || !offer(mistypedFields(o, one))) {
					return
				}
				if !offer(base) || !b.breach(one, kept, base, w.place, offer) {
					return
				}
				if kept.free() {
					continue
				}
				if base = b.build(&relaxed, kept); !offer(base) || !b.breach(one, kept, base, w.place, offer) {
					return
				}
			}
		}
	}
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

// breach offers copies of a valid value that are likely to break one keyword each,
// until offer returns false. It leaves alone what the contract to be kept demands too.
func (b *builder) breach(c, kept contract, valid value.Value, at place, offer func(value.Value) bool) bool {
	if at.depth > maxDepth || c.free() || value.Equal(c.node, kept.node) && value.At(c.node, "$ref") == nil {
		return true
	}
	c, kept = c.caseOf(valid), kept.caseOf(valid)
	o, list := value.ObjectAt(valid), value.ItemsAt(valid)
	for _, name := range lists.Map(value.ItemsAt(c.node, "required"), value.String) {
		if o != nil && !value.SchemaRequires(kept.node, name) && !offer(o.Without(name)) {
			return false
		}
	}
	for _, name := range lists.Unique(append(o.Keys(), value.SchemaProperties(c.node).Keys()...)) {
		if o != nil && !b.breach(c.property(name), kept.property(name), fieldOf(o, name), at.field(name), func(v value.Value) bool { return offer(with(o, name, v)) }) {
			return false
		}
	}
	for i := range min(len(list), max(1, len(value.ItemsAt(c.node, "items")))) {
		if !b.breach(c.item(i), kept.item(i), list[i], at.item(i), func(v value.Value) bool { return offer(withItem(list, i, v)) }) {
			return false
		}
	}
	for keyword, demand := range c.keywords().All() {
		if slices.ContainsFunc(b.violate(c, keyword, demand, valid, at), func(v value.Value) bool { return !offer(v) }) {
			return false
		}
	}
	return true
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
		return []value.Value{"something else", valid != true, "?"}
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
		return violateFields(o, keyword)
	}
	return nil
}

func violateFields(o *value.Object, keyword string) []value.Value {
	switch keyword {
	case "minProperties":
		return []value.Value{value.NewObject(0)}
	case "additionalProperties", "patternProperties", "maxProperties", "propertyNames":
		return []value.Value{with(o, extraField, true), with(o, extraField, "text")}
	case "dependencies":
		return lists.Map(o.Keys(), func(name string) value.Value { return o.Without(name) })
	}
	return nil
}
