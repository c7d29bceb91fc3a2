package value

import (
	"math"
	"reflect"
	"slices"
)

// Same returns Object.is(a, b).
func Same(a, b Value) bool {
	switch x := a.(type) {
	case float64:
		y, ok := b.(float64)
		return ok && (math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y))
	case Foreign:
		return reflect.TypeOf(x).Comparable() && a == b
	}
	return a == b
}

// Equal reports whether a and b have the same structure and contents, with no
// coercion. The order of keys does not count, NaN equals itself and 0 equals -0.
func Equal(a, b Value) bool {
	switch x := a.(type) {
	case float64:
		return a == b || Same(a, b)
	case *Array:
		y, ok := b.(*Array)
		return ok && (x == y || slices.EqualFunc(x.Items, y.Items, Equal))
	case *Object:
		y, ok := b.(*Object)
		return ok && (x == y || equalObjects(x, y))
	case *Regexp:
		y, ok := b.(*Regexp)
		return ok && *x == *y
	}
	return Same(a, b)
}

func equalObjects(a, b *Object) bool {
	if a.Len() != b.Len() {
		return false
	}
	for _, f := range a.ordered() {
		if v, ok := b.Get(f.key); !ok || !Equal(f.value, v) {
			return false
		}
	}
	return true
}
