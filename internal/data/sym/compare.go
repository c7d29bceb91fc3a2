package sym

import (
	"math"

	"github.com/rehearse/rehearse/internal/data/value"
)

// Booleans returns the booleans that are possible.
func Booleans(canBeTrue, canBeFalse bool) Domain {
	var types Types
	if canBeTrue {
		types |= True
	}
	if canBeFalse {
		types |= False
	}
	return OfType(types)
}

// Not returns !v.
func (p *Path) Not(v Value) Value { return p.Apply(notOp, v) }

var notOp = &Op{
	Name: "!", Result: Boolean, Exact: true,
	Apply: func(args []value.Value) (value.Value, error) { return !value.Truthy(args[0]), nil },
	Bound: func(p *Path, args []Value) Domain {
		d := p.Domain(args[0])
		return Booleans(!d.Meet(falsy).Empty(), !d.Meet(truthy).Empty())
	},
	Back: func(p *Path, args []Value, result Domain) bool {
		return result.Types == Boolean || result.Types == True && p.Assume(args[0], falsy) || result.Types == False && p.Assume(args[0], truthy)
	},
}

// Equals returns a === b for primitives, and false if either is none. Terms do
// not keep the identity of objects, so a caller that compares two must see to it.
func (p *Path) Equals(a, b Value) Value {
	if a.IsKnown() {
		a, b = b, a // so that either spelling gives the same term
	}
	return p.Apply(equalsOp, a, b)
}

const equalsName = "==="

var equalsOp = &Op{
	Name: equalsName, Result: Boolean, Exact: true, Bound: boundEquals, Back: backEquals,
	Apply: func(args []value.Value) (value.Value, error) {
		return TypeOf(args[0]).Within(Primitive) && args[0] == args[1], nil
	},
}

// equalTo returns the values that are === to some value of a domain.
func equalTo(d Domain) Domain {
	d = d.Only(Primitive &^ NaN)
	if d.Has(0.0) || d.Has(minusZero) {
		d = d.Join(OneOf(spellings(0)...))
	}
	d.shapes, d.unmet, d.Numbers.listed, d.Texts.listed = nil, nil, false, false
	return d
}

// soleValue returns the one value of a domain, counting 0 and -0 as one.
func soleValue(d Domain) (value.Value, bool) {
	if d.Types == Number && d.Numbers.Range == (Range{}) {
		return 0.0, true
	}
	return d.Single()
}

func boundEquals(p *Path, args []Value) Domain {
	a, b := p.Domain(args[0]), p.Domain(args[1])
	if a.Meet(equalTo(b)).Empty() {
		return OfType(False)
	}
	x, aSole := soleValue(a)
	y, bSole := soleValue(b)
	if aSole && bSole && x == y || a.Types.Within(Primitive&^NaN) && Identical(args[0], args[1]) {
		return OfType(True)
	}
	return p.Assumed(equalsName, args[1], args[0])
}

func backEquals(p *Path, args []Value, result Domain) bool {
	for i, arg := range args {
		other := p.Domain(args[1-i])
		_, sole := soleValue(other)
		switch {
		case result.Types == True && !p.Assume(arg, equalTo(other)):
			return false
		case result.Types == False && sole && other.Types != NaN:
			unwanted, _ := equalTo(other).Values(2)
			if !p.Assume(arg, AllBut(unwanted...)) {
				return false
			}
		}
	}
	return true
}

// Less returns a < b for numbers, and false if either is none.
func (p *Path) Less(a, b Value) Value { return p.Apply(lessOp, a, b) }

// AtMost returns a <= b for numbers, and false if either is none.
func (p *Path) AtMost(a, b Value) Value {
	if (a.IsUnknown() || b.IsUnknown()) && p.Types(a) == Number && p.Types(b) == Number {
		return p.Not(p.Less(b, a)) // so that a fact about either settles the other
	}
	return p.Apply(atMostOp, a, b)
}

var lessOp, atMostOp = orderOp("<", true), orderOp("<=", false)

func orderOp(name string, strict bool) *Op {
	before := func(x, y float64) bool { return x < y || !strict && x == y }
	return &Op{
		Name: name, Result: Boolean, Exact: true,
		Apply: func(args []value.Value) (value.Value, error) {
			x, aNumber := args[0].(float64)
			y, bNumber := args[1].(float64)
			return aNumber && bNumber && before(x, y), nil
		},
		Bound: func(p *Path, args []Value) Domain {
			a, b := p.Domain(args[0]), p.Domain(args[1])
			if a.Types&b.Types&Number == 0 || strict && Identical(args[0], args[1]) {
				return OfType(False)
			}
			return Booleans(before(a.Numbers.Min, b.Numbers.Max), a.Types|b.Types != Number || !before(a.Numbers.Max, b.Numbers.Min))
		},
		Back: func(p *Path, args []Value, result Domain) bool {
			switch result.Types {
			case True:
				return p.Assume(args[0], OfType(Number)) && p.Assume(args[1], OfType(Number)) && p.order(args[0], args[1], strict)
			case False:
				return p.order(args[1], args[0], !strict)
			}
			return true
		},
	}
}

// order assumes that low comes before high, if both are numbers.
func (p *Path) order(low, high Value, strict bool) bool {
	a, b := p.Domain(low), p.Domain(high)
	floor, ceiling := a.Numbers.Min, b.Numbers.Max
	if strict {
		floor, ceiling = math.Nextafter(floor, math.Inf(1)), math.Nextafter(ceiling, math.Inf(-1))
	}
	others := OfType(AnyValue &^ Number)
	return (b.Types != Number || p.Assume(low, Between(Range{math.Inf(-1), ceiling}).Join(others))) &&
		(a.Types != Number || p.Assume(high, Between(Range{floor, math.Inf(1)}).Join(others)))
}

// Alike returns whether two values would be written alike in a trace.
func (p *Path) Alike(a, b Value) Value {
	if Identical(a, b) {
		return Of(true)
	}
	if a, b = p.Settle(a), p.Settle(b); Identical(a, b) {
		return Of(true)
	}
	return p.Apply(alikeOp, a, b)
}

var alikeOp = &Op{
	Name: "alike", What: "two values that are worked out in different ways", Result: Boolean,
	Apply: func(args []value.Value) (value.Value, error) { return value.JSON(args[0]) == value.JSON(args[1]), nil },
}
