package sym

import (
	"math"
	"regexp"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/value"
)

// Clone returns a value that shares no known array or object with v.
func Clone(v Value) Value { return cloneWith(v, func(unknown Value) Value { return unknown }) }

// Flatten is [Clone] for data of which some unknown parts may be more than their items and
// fields, as a match is. What is known of such a part says nothing of its clone.
func (p *Path) Flatten(v Value, isMore func(Value) bool) Value {
	return cloneWith(v, func(unknown Value) Value {
		if p.Types(unknown).Within(Primitive) || !isMore(unknown) {
			return unknown
		}
		return p.Apply(cloneOp, unknown)
	})
}

var cloneOp = &Op{
	Name: "clone", Result: AnyValue,
	Apply: func(args []value.Value) (value.Value, error) { return value.Clone(args[0]), nil },
	Bound: func(p *Path, args []Value) Domain {
		if d := p.Domain(args[0]); d.Types&Other == 0 {
			return d
		}
		return OfType(AnyValue)
	},
}

func cloneWith(v Value, rest func(Value) Value) Value {
	clone := func(part Value) Value { return cloneWith(part, rest) }
	switch keys, parts := v.keysAndParts(); {
	case v.Kind() == ListKind:
		return List(lists.Map(parts, clone)...)
	case v.Kind() == RecordKind && len(keys) == len(parts):
		return Record(keys, lists.Map(parts, clone))
	case v.Kind() == RecordKind:
		return Overlay(rest(parts[len(keys)]), keys, lists.Map(parts[:len(keys)], clone))
	case v.Kind() == PlainKind:
		return v.With(value.Clone(v.known))
	}
	return rest(v)
}

func (v Value) keysAndParts() ([]string, []Value) {
	if v.term == nil {
		return nil, nil
	}
	return v.term.keys, v.term.parts
}

// Copy returns JSON.parse(JSON.stringify(v)), or undefined if nothing of v
// survives. A value that is sure to come through unchanged is returned as it is.
func (p *Path) Copy(v Value, at source.Pos) Value {
	keys, parts := v.keysAndParts()
	switch copied, _ := value.Copy(v.known); {
	case v.Kind() == PlainKind:
		return v.With(copied)
	case v.IsKnown() && copied == v.known:
		return v
	case v.Kind() == ListKind:
		return List(lists.Map(parts, func(item Value) Value {
			if item = p.Copy(item, at); p.Is(item, Undefined, at) {
				return Value{}
			}
			return item
		})...)
	case v.Kind() == RecordKind && len(keys) == len(parts):
		kept, fields := make([]string, 0, len(keys)), make([]Value, 0, len(keys))
		for i, key := range keys {
			if field := p.Copy(parts[i], at); !p.Is(field, Undefined, at) {
				kept, fields = append(kept, key), append(fields, field)
			}
		}
		return Record(kept, fields)
	}
	return p.copyWhole(v)
}

func (p *Path) copyWhole(v Value) Value {
	unchanged := func(d Domain) bool { return d.hasOnlyFinite() && !d.Has(minusZero) }
	if p.Types(v) == String || v.isCopy() || p.Domain(v).Without(Undefined).throughout(unchanged, maxEntailment) {
		return v
	}
	return p.Apply(copyOp, v)
}

const copyName = "copy through JSON"

func (v Value) isCopy() bool { return v.Kind() == OpKind && v.Op().Name == copyName }

var copyOp = &Op{
	Name: copyName, Result: JSON | Undefined, Quotes: true, Exact: true,
	Apply: func(args []value.Value) (value.Value, error) {
		copied, _ := value.Copy(args[0])
		return copied, nil
	},
	Bound: func(p *Path, args []Value) Domain { return p.Domain(args[0]).copied() },
	Back: func(p *Path, args []Value, result Domain) bool {
		if p.Types(args[0])&Other != 0 {
			return true
		}
		result.Data, result.shapes, result.unmet, result.item = false, nil, nil, nil
		if result.Has(0.0) {
			result = result.Join(OneOf(minusZero))
		}
		if result.Types&Null != 0 {
			result = result.Join(OneOf(math.NaN(), math.Inf(1), math.Inf(-1)))
		}
		return p.Assume(args[0], result)
	},
}

// copied returns what the values of a domain may be once they are copied through JSON.
func (d Domain) copied() Domain {
	if d.Types&Other != 0 {
		d = OfType(JSON | Undefined)
	}
	if !d.Data || slices.ContainsFunc(d.shapes, func(s *shape) bool { return negation.MatchString(s.document.schema.JSON()) }) {
		d.shapes = nil
	}
	if d.Has(minusZero) && !d.Has(0.0) {
		d = d.Join(OneOf(0.0))
	}
	if !d.hasOnlyFinite() {
		d.Types |= Null
	}
	if d.item != nil {
		item := d.item.copied()
		if item.Types&Undefined != 0 { // which a list keeps as null
			item = item.Without(Undefined).Join(OfType(Null))
		}
		d.item = &item
	}
	d.Data, d.unmet = true, nil
	return d.Meet(AllBut(minusZero)).Meet(Between(finite).Join(OfType(AnyValue &^ Number)))
}

// negation finds the keywords by which a value may stop meeting a schema once its
// infinite numbers are null.
var negation = regexp.MustCompile(`"(not|if|oneOf|uniqueItems)":`)

// Own is [Field], except that a field of a copy is the copy of that field. So what
// is known of the one holds of the other.
func (p *Path) Own(v Value, name string) Value {
	if original, ok := p.original(v, name); ok {
		return p.copyWhole(Field(original, name))
	}
	return Field(v, name)
}

// original returns what a value is a copy of, if copying treats a field by itself.
func (p *Path) original(v Value, name string) (Value, bool) {
	if !v.isCopy() {
		return v, false
	}
	d := p.Domain(v.Parts()[0])
	return v.Parts()[0], d.Types&Other == 0 && (d.Data || name == length && d.Types == Array)
}

// IsData decides whether a value is JSON as it stands: one with no undefined, no
// function and no infinite number in it.
func (p *Path) IsData(v Value, at source.Pos) bool {
	keys, parts := v.keysAndParts()
	switch {
	case v.IsKnown():
		return isData(v.known)
	case v.Kind() == ListKind, v.Kind() == RecordKind && len(keys) == len(parts):
		return !slices.ContainsFunc(parts, func(part Value) bool { return !p.IsData(part, at) })
	case p.Is(v, Undefined, at):
		return false
	}
	return p.Types(v) == String || v.isCopy() || p.Domain(v).throughout(Domain.hasOnlyFinite, maxEntailment) || p.Decide(p.Apply(isDataOp, v), at)
}

// surelyData reports whether a value is sure to be JSON, infinite numbers aside.
func (p *Path) surelyData(v Value) bool {
	switch kind := v.Kind(); {
	case v.IsKnown():
		return isData(v.known)
	case kind == ListKind, kind == RecordKind:
		return !slices.ContainsFunc(v.Parts(), func(part Value) bool { return !p.surelyData(part) })
	}
	d := p.Domain(v)
	return d.Types.Within(JSON) && (d.Data || d.Types.Within(Primitive))
}

var isDataOp = &Op{
	Name: "is data", What: "whether a value holds a number as large as 1e999 (a schema with types and additionalProperties: false rules that out)", Result: Boolean,
	Apply: func(args []value.Value) (value.Value, error) { return isData(args[0]), nil },
}

func isData(v value.Value) bool {
	switch v := v.(type) {
	case float64:
		return finite.has(v)
	case *value.Array:
		return !slices.ContainsFunc(v.Items, func(item value.Value) bool { return !isData(item) })
	case *value.Object:
		for _, field := range v.All() {
			if !isData(field) {
				return false
			}
		}
	}
	return TypeOf(v).Within(JSON)
}

func (d Domain) hasOnlyFinite() bool {
	return d.Types&NaN == 0 && (d.Types&Number == 0 || d.Numbers.within(finite))
}

// throughout reports whether the domain has only JSON, and a test holds of it and
// of all that its arrays and objects may contain.
func (d Domain) throughout(holds func(Domain) bool, depth int) bool {
	switch {
	case !d.Types.Within(JSON) || !holds(d):
		return false
	case d.Types.Within(Primitive):
		return true
	case !d.Data || depth == 0, d.Types&Array != 0 && d.Items.Max > 0 && !d.Item().throughout(holds, depth-1):
		return false
	}
	return d.Types&Object == 0 || slices.ContainsFunc(d.shapes, func(s *shape) bool {
		additional, _ := s.keyword("additionalProperties")
		_, patterned := s.keyword("patternProperties")
		return additional == false && !patterned && !slices.ContainsFunc(s.declared(), func(name string) bool {
			return !d.Only(Object).field(name).Without(Undefined).throughout(holds, depth-1)
		})
	})
}
