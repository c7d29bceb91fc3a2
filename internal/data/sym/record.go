package sym

import (
	"slices"

	"github.com/rehearse/rehearse/internal/data/value"
)

// Record returns an object with a value for each key. Of equal keys the last counts.
func Record(keys []string, values []Value) Value {
	o := value.NewObject(len(keys))
	if !slices.ContainsFunc(values, func(v Value) bool { return v.term != nil }) {
		for i, key := range keys {
			o.Set(key, values[i].known)
		}
		return Of(o)
	}
	for i, key := range keys {
		o.Set(key, i)
	}
	t := &term{kind: RecordKind, keys: o.Keys(), parts: make([]Value, 0, o.Len())}
	for _, place := range o.All() {
		i, _ := place.(int)
		t.parts = append(t.parts, values[i])
	}
	if t.source, t.unknown = sourceOf(t.parts), slices.ContainsFunc(t.parts, Value.IsUnknown); t.unknown {
		return Value{term: t}
	}
	for i, key := range t.keys {
		o.Set(key, t.parts[i].known)
	}
	return Value{o, t}
}

// Overlay returns {...beneath, key: value, …}. beneath must be an object, and the
// keys distinct.
func Overlay(beneath Value, keys []string, values []Value) Value {
	if inner, fields, ok := beneath.Fields(); ok {
		return Record(slices.Concat(inner, keys), slices.Concat(fields, values))
	}
	if len(keys) == 0 {
		return beneath
	}
	parts := append(slices.Clip(values), beneath)
	return Value{term: &term{kind: RecordKind, unknown: true, keys: keys, parts: parts, source: sourceOf(parts)}}
}

// Sparse is [Record] less each key whose value is undefined. It does not decide
// which those are, and is an overlay on nothing while that is unknown. A field that
// is left out loses its source, so it must not be written as "undefined".
func Sparse(keys []string, values []Value) Value {
	if !slices.ContainsFunc(values, func(v Value) bool { return v.IsUnknown() || TypeOf(v.known) == Undefined }) {
		return Record(keys, values)
	}
	t := &term{kind: RecordKind, unknown: true, source: sourceOf(values)}
	for i, v := range values {
		if v.IsUnknown() || TypeOf(v.known) != Undefined {
			t.keys, t.parts, t.sparse = append(t.keys, keys[i]), append(t.parts, v), t.sparse || v.IsUnknown()
		}
	}
	if !t.sparse {
		return Record(t.keys, t.parts)
	}
	t.parts = append(t.parts, Of(value.NewObject(0)))
	return Value{term: t}
}

// List returns an array of items, which it owns from then on.
func List(items ...Value) Value {
	t := &term{kind: ListKind, parts: items, source: sourceOf(items), unknown: slices.ContainsFunc(items, Value.IsUnknown)}
	if t.unknown {
		return Value{term: t}
	}
	known := make([]value.Value, len(items))
	for i, item := range items {
		known[i] = item.known
	}
	if t.source == 0 {
		return Of(value.NewArray(known...))
	}
	return Value{value.NewArray(known...), t}
}

// Fields returns the keys and values of an object whose keys are all known. The
// caller must not change them.
func (v Value) Fields() (keys []string, values []Value, ok bool) {
	if v.Kind() == RecordKind {
		return v.term.keys, v.term.parts, len(v.term.keys) == len(v.term.parts)
	}
	o, ok := v.known.(*value.Object)
	for key, field := range o.All() {
		keys, values = append(keys, key), append(values, v.With(field))
	}
	return keys, values, ok
}

// Items returns the items of an array whose length is known. The caller must not
// change them.
func (v Value) Items() ([]Value, bool) {
	if v.Kind() == ListKind {
		return v.term.parts, true
	}
	list, ok := v.known.(*value.Array)
	if !ok {
		return nil, false
	}
	items := make([]Value, len(list.Items))
	for i, item := range list.Items {
		items[i] = v.With(item)
	}
	return items, true
}

const length = "length"

// Field returns what a value itself holds under a name: an object's field, an
// array's item, a text's character, or the length of either. Anything else is
// undefined. It never throws and knows no prototype, so JavaScript's own reading
// of null, of an inherited name or of an [Other] is for the caller to see to.
func Field(v Value, name string) Value {
	switch t := v.term; v.Kind() {
	case RecordKind:
		if i := slices.Index(t.keys, name); i >= 0 {
			return t.parts[i]
		}
		if len(t.parts) > len(t.keys) {
			return Field(t.parts[len(t.keys)], name)
		}
		return Of(value.Undefined{})
	case ListKind:
		if i, ok := value.ArrayIndex(name); ok && i < int64(len(t.parts)) {
			return t.parts[i]
		}
		if name == length {
			return Of(float64(len(t.parts)))
		}
		return Of(value.Undefined{})
	}
	if v.IsKnown() {
		return v.With(own(v.known, name))
	}
	return Value{term: &term{kind: FieldKind, unknown: true, name: name, parts: []Value{v}, source: v.Source(), quote: v.IsQuote()}}
}

func own(v value.Value, name string) value.Value {
	if o, ok := v.(*value.Object); ok {
		if field, ok := o.Get(name); ok {
			return field
		}
		return value.Undefined{}
	}
	i, isIndex := value.ArrayIndex(name)
	switch v := v.(type) {
	case *value.Array:
		if name == length {
			return float64(len(v.Items))
		}
		if isIndex && i < int64(len(v.Items)) {
			return v.Items[i]
		}
	case string:
		if name == length {
			return float64(value.Length(v))
		}
		if isIndex && i < int64(value.Length(v)) {
			return value.FromUnits(value.Units(v)[i : i+1])
		}
	}
	return value.Undefined{}
}

// field returns what [Field] gives for the values of a domain.
func (d Domain) field(name string) Domain {
	if d.Types&Other != 0 {
		return OfType(AnyValue)
	}
	var result Domain
	if d.Types&Object != 0 {
		result = d.inside(func(s *shape) Domain { return s.property(name) })
	}
	i, isIndex := value.ArrayIndex(name)
	sized := func(size Range, item func() Domain) {
		switch {
		case name == length:
			result = result.Join(Counting(size))
		case !isIndex || size.Max <= float64(i):
			result = result.Join(OfType(Undefined))
		case size.Min <= float64(i):
			result = result.Join(item()).Join(OfType(Undefined))
		default:
			result = result.Join(item())
		}
	}
	if d.Types&Array != 0 {
		sized(d.Items, d.Item)
	}
	if d.Types&String != 0 {
		sized(d.Texts.Range, func() Domain { return OfType(String) })
	}
	if !d.Types.Within(Object | Array | String) {
		result = result.Join(OfType(Undefined))
	}
	return result
}

// Item returns what any item of the domain's arrays may be.
func (d Domain) Item() Domain {
	item := d.inside((*shape).item)
	if d.item != nil {
		item = item.Meet(*d.item)
	}
	if d.Data {
		return item.Without(Undefined)
	}
	return item
}

// inside returns what a part of an array or an object may be, by what each of
// its shapes says of that part.
func (d Domain) inside(part func(*shape) Domain) Domain {
	result := OfType(AnyValue)
	if d.Data {
		result.Types, result.Data = JSON|Undefined, true
	}
	for _, s := range d.shapes {
		result = result.Meet(part(s))
	}
	return result
}

// holderOf returns the values whose field of some name can be in a domain.
func holderOf(name string, field Domain) Domain {
	holder := OfType(Object | Other)
	i, isIndex := value.ArrayIndex(name)
	size, absent := anySize, field.Types&Undefined != 0
	switch {
	case name == length && field.Types&Number != 0:
		holder.Types, size = holder.Types|Array|String, anySize.meet(field.Numbers.Range)
	case isIndex && !absent:
		holder.Types, size.Min = holder.Types|Array|String, float64(i+1)
	case name != length && absent:
		holder.Types |= Array | String
	}
	if absent {
		holder.Types |= Primitive &^ String
	}
	holder.Items, holder.Texts.Range = size, size
	return holder.tight()
}

// assumeParts hands what a schema says of a record or a list on to its parts.
func (p *Path) assumeParts(v Value, d Domain) bool {
	for i, part := range v.Parts() {
		var inner Domain
		switch {
		case len(d.shapes) == 0, v.Kind() == RecordKind && i == len(v.Keys()):
			continue
		case v.Kind() == ListKind:
			inner = d.Item()
		default:
			inner = d.field(v.Keys()[i])
		}
		if !p.Assume(part, inner) {
			return false
		}
	}
	return true
}
