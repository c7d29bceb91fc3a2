package sym

import (
	"slices"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A Domain is a set of values: all that a term may be. The zero Domain is empty.
// Start from [OfType] or [OneOf].
type Domain struct {
	Types Types
	// Numbers, Texts and Items count only if Types has the sort that they bound.
	Numbers, Texts Set
	Items          Range // the length of an array
	// Data says that all within an array or an object is JSON.
	Data bool

	// Unless it is undefined, the value meets each of shapes and none of unmet.
	shapes, unmet []*shape
	item          *Domain // of an array, if it is set
}

// OfType returns every value of some sorts.
func OfType(types Types) Domain {
	return Domain{Types: types, Numbers: Set{Range: anyNumber}, Texts: Set{Range: anySize}, Items: anySize}
}

// OneOf returns the least domain that has all the values. It has no others if
// they are primitives.
func OneOf(values ...value.Value) Domain {
	d := OfType(0)
	var numbers, texts []value.Value
	for _, v := range values {
		sort := TypeOf(v)
		switch d.Types |= sort; {
		case sort == Number && !holds(numbers, v):
			numbers = append(numbers, v)
		case sort == String && !holds(texts, v):
			texts = append(texts, v)
		}
	}
	d.Numbers, d.Texts = among(numbers), among(texts)
	return d
}

// Between returns the numbers in a range. NaN is not among them.
func Between(r Range) Domain {
	d := OfType(Number)
	d.Numbers.Range = r
	return d.tight()
}

// Counting returns the whole numbers in a range, with no -0.
func Counting(r Range) Domain {
	d := OfType(Number)
	d.Numbers = Set{Range: r, Whole: true, Except: []value.Value{minusZero}}
	return d.tight()
}

// ListOf returns the arrays whose items are all in a domain.
func ListOf(item Domain) Domain {
	d := OfType(Array)
	if d.item = &item; item.Empty() {
		d.Items.Max = 0
	}
	return d
}

// AllBut returns every value except some primitives.
func AllBut(values ...value.Value) Domain {
	unwanted, d := OneOf(values...), OfType(AnyValue)
	d.Types &^= unwanted.Types & (Nullish | Boolean | NaN)
	d.Numbers.Except, d.Texts.Except = unwanted.Numbers.Among, unwanted.Texts.Among
	return d.tight()
}

var (
	falsy  = OneOf(value.Undefined{}, nil, false, singletons[4], 0.0, minusZero, "").Join(OfType(FalsyOther))
	truthy = AllBut(value.Undefined{}, nil, false, singletons[4], 0.0, minusZero, "").Without(FalsyOther)
)

// Empty reports whether the domain has no value.
func (d Domain) Empty() bool { return d.Types == 0 }

// Only returns the values of some sorts.
func (d Domain) Only(types Types) Domain {
	d.Types &= types
	return d
}

// Without returns the values that are not of some sorts.
func (d Domain) Without(types Types) Domain { return d.Only(^types) }

// Has reports whether a value is in the domain, as far as the value's own sort
// and size can tell. It does not look inside an array or an object.
func (d Domain) Has(v value.Value) bool {
	switch sort := TypeOf(v); sort & d.Types {
	case 0:
		return false
	case Number:
		return d.Numbers.has(v)
	case String:
		return d.Texts.has(v)
	case Array:
		return d.Items.has(float64(len(value.ItemsAt(v))))
	}
	return true
}

// Meet returns the values that are in both domains.
func (d Domain) Meet(o Domain) Domain {
	if d.Types &= o.Types; d.Types&Number != 0 {
		d.Numbers = d.Numbers.meet(o.Numbers)
	}
	if d.Types&String != 0 {
		d.Texts = d.Texts.meet(o.Texts)
	}
	d.Items, d.Data = d.Items.meet(o.Items), d.Data || o.Data
	if d.item == nil {
		d.item = o.item
	} else if o.item != nil && o.item != d.item {
		d.item = new(d.item.Meet(*o.item))
	}
	d.shapes, d.unmet = withShapes(d.shapes, o.shapes), withShapes(d.unmet, o.unmet)
	return d.tight()
}

// Join returns a domain that has every value of either.
func (d Domain) Join(o Domain) Domain {
	either := d
	either.Types |= o.Types
	either.Numbers = joinPart(d, o, Number, d.Numbers, o.Numbers, Set.join)
	either.Texts = joinPart(d, o, String, d.Texts, o.Texts, Set.join)
	either.Items = joinPart(d, o, Array, d.Items, o.Items, Range.join)
	either.item = joinPart(d, o, Array, d.item, o.item, func(a, b *Domain) *Domain {
		if a == nil || b == nil {
			return nil
		}
		return new(a.Join(*b))
	})
	either.Data = joinPart(d, o, Array|Object, d.Data, o.Data, func(a, b bool) bool { return a && b })
	either.shapes = joinPart(d, o, AnyValue&^Undefined, d.shapes, o.shapes, commonShapes)
	either.unmet = joinPart(d, o, AnyValue&^Undefined, d.unmet, o.unmet, commonShapes)
	return either
}

// joinPart joins what two domains say of some sorts. One that lacks them has no say.
func joinPart[T any](d, o Domain, sorts Types, a, b T, join func(a, b T) T) T {
	switch {
	case o.Types&sorts == 0:
		return a
	case d.Types&sorts == 0:
		return b
	}
	return join(a, b)
}

// tight drops each sort of which no value is left.
func (d Domain) tight() Domain {
	if d.Types&Number != 0 {
		if d.Numbers = d.Numbers.tightNumbers(); d.Numbers.empty() {
			d.Types &^= Number
		}
	}
	if d.Types&String != 0 {
		if d.Texts = d.Texts.tightTexts(); d.Texts.empty() {
			d.Types &^= String
		}
	}
	if d.Items.empty() {
		d.Types &^= Array
	}
	return d
}

// Values lists the domain, unless it has more than limit values or any that is
// no primitive.
func (d Domain) Values(limit int) ([]value.Value, bool) {
	if !d.Types.Within(Primitive) || d.Types&String != 0 && d.Texts.Among == nil {
		return nil, false
	}
	var values []value.Value
	if d.Types&String != 0 {
		values = append(values, d.Texts.Among...)
	}
	if d.Types&Number != 0 {
		numbers, ok := d.Numbers.numbers(limit)
		if !ok {
			return nil, false
		}
		values = append(values, numbers...)
	}
	for _, v := range singletons {
		if d.Types&TypeOf(v) != 0 {
			values = append(values, v)
		}
	}
	return values, len(values) <= limit
}

// Single returns the one value of a domain that has just one.
func (d Domain) Single() (value.Value, bool) {
	if d.Types&(d.Types-1) == 0 {
		if values, ok := d.Values(1); ok && len(values) == 1 {
			return values[0], true
		}
	}
	return nil, false
}

func (d Domain) equal(o Domain) bool {
	return d.Types == o.Types && (d.Types&Number == 0 || d.Numbers.equal(o.Numbers)) && (d.Types&String == 0 || d.Texts.equal(o.Texts)) &&
		(d.Types&Array == 0 || d.Items == o.Items) && (d.Types&(Array|Object) == 0 || d.Data == o.Data) &&
		(d.Types&Array == 0 || d.item == o.item || d.item != nil && o.item != nil && d.item.equal(*o.item)) &&
		slices.Equal(d.shapes, o.shapes) && slices.Equal(d.unmet, o.unmet)
}

func (d *digest) domain(domain Domain) {
	d.int(uint64(domain.Types))
	if domain.Types&Number != 0 {
		d.set(domain.Numbers)
	}
	if domain.Types&String != 0 {
		d.set(domain.Texts)
	}
	if domain.Types&Array != 0 {
		d.number(domain.Items.Min)
		d.number(domain.Items.Max)
		if d.flag(domain.item != nil); domain.item != nil {
			d.domain(*domain.item)
		}
	}
	d.flag(domain.Data)
	for _, shapes := range [...][]*shape{domain.shapes, domain.unmet} {
		d.int(uint64(len(shapes)))
		for _, s := range shapes {
			d.hash(s.id)
		}
	}
}
