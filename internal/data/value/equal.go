package value

import (
	"math"
	"slices"
)

// Same returns Object.is(a, b).
func Same(a, b Value) bool {
	switch x := a.(type) {
	case float64:
		y, ok := b.(float64)
		return ok && (math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y))
	case Foreign:
		y, ok := b.(Foreign)
		return ok && x.Same(y)
	}
	return a == b
}

// Equal reports whether a and b have the same structure and contents, with no
// coercion. The order of keys does not count, NaN equals itself and 0 equals -0.
func Equal(a, b Value) bool { return comparison{}.equal(a, b) }

// Contains reports whether some item of a list is [Equal] to v.
func Contains(list []Value, v Value) bool {
	return slices.ContainsFunc(list, func(item Value) bool { return Equal(item, v) })
}

// StrictlyEqual is [Equal] as Node's assertions have it, where 0 differs from -0.
func StrictlyEqual(a, b Value) bool { return comparison{signedZero: true}.equal(a, b) }

type comparison struct{ signedZero bool }

func (c comparison) equal(a, b Value) bool {
	switch x := a.(type) {
	case float64:
		return a == b && !c.signedZero || Same(a, b)
	case *Array:
		y, ok := b.(*Array)
		return ok && (x == y || slices.EqualFunc(x.Items, y.Items, c.equal))
	case *Object:
		y, ok := b.(*Object)
		return ok && (x == y || c.equalObjects(x, y))
	case *Regexp:
		y, ok := b.(*Regexp)
		return ok && *x == *y
	case Foreign:
		y, ok := b.(Foreign)
		return ok && x.Equal(y)
	}
	return Same(a, b)
}

func (c comparison) equalObjects(a, b *Object) bool {
	if a.Len() != b.Len() {
		return false
	}
	for _, f := range a.ordered() {
		if v, ok := b.Get(f.key); !ok || !c.equal(f.value, v) {
			return false
		}
	}
	return true
}
