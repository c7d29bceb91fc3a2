package sample

import (
	"github.com/rehearse/rehearse/internal/data/schema"
	"iter"
	"maps"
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

// Broader returns a response that breaks its schema as the one in a slot does, but
// in every field at once. It need not meet the facts.
func (s Solution) Broader(step int, name string) (Class, bool) {
	slot := s.solver.slots[inputName{step, name}]
	if w := s.solver.roots[slot].parsed; w != nil {
		_, unmet := w.domain.Requirements()
		for _, r := range unmet {
			if broad := broader(document(s.values[slot]), contract{r.Schema, r.Node}); broad != nil {
				return breachOf(r.Schema, broad), true
			}
		}
	}
	return Class{}, false
}

// broader returns an object that breaks a contract in every field as o does in one, or nil.
func broader(o *value.Object, c contract) *value.Object {
	if o == nil {
		return nil
	}
	issues := c.schema.Validate(o)
	if len(issues) != 1 || strings.Count(issues[0].Pointer(), "/") != 1 {
		return nil
	}
	broad := value.ObjectOf(extraField, true)
	if issues[0].Keyword == "type" {
		broad = mistypedFields(o, c.caseOf(o))
	}
	if len(c.schema.Validate(broad)) < 2 {
		return nil
	}
	return broad
}

func breachOf(s *schema.Schema, v value.Value) Class {
	return Class{Kind: Unusable, Text: value.JSON(v), Label: breachLabel(v, s.Validate(v))}
}

// Breaches returns responses for a slot that break the constraint at a JSON Pointer in
// its schema. The last breaks no other, if that can be. With broad, one as from
// [Solution.Broader] may come before it. They need not meet the facts.
func (s Solution) Breaches(step int, name, pointer string, broad bool) (classes []Class) {
	slot := s.solver.slots[inputName{step, name}]
	w := s.solver.roots[slot].parsed
	if w == nil {
		return nil
	}
	b := s.solver.builder // a copy, so that the text does not depend on earlier calls
	b.words, b.titles, b.parts = maps.Clone(b.words), maps.Clone(b.titles), maxParts
	met, unmet := w.domain.Requirements()
	for _, r := range slices.Concat(unmet, met) {
		loose, err := r.Schema.Without(pointer)
		if err != nil {
			continue
		}
		strict, rest := contract{r.Schema, r.Schema.Value()}, contract{loose, loose.Value()}
		valid, err := value.Parse(value.String(s.values[slot]))
		if err != nil || !strict.accepts(valid) {
			valid = b.build(newWish(w.place), strict)
		}
		var breach *value.Value
		b.breach(strict, rest, valid, w.place, func(v value.Value) bool {
			if v == absent || value.Larger(v, maxBytes) {
				return true
			}
			others := len(loose.Validate(v))
			if (others == 0 || breach == nil) && len(r.Schema.Validate(v)) > others {
				breach = &v
				return others > 0
			}
			return b.ctx.Err() == nil
		})
		if breach == nil {
			continue
		}
		if broad {
			if o := broader(value.ObjectAt(*breach), strict); o != nil {
				classes = append(classes, breachOf(r.Schema, o))
			}
		}
		return append(classes, breachOf(r.Schema, *breach))
	}
	return nil
}
