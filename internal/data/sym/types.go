package sym

import (
	"math"

	"github.com/rehearse/rehearse/internal/data/value"
)

// Types is a set of the sorts of value that JavaScript can tell apart at a glance.
type Types uint16

// The sorts of value.
const (
	Undefined Types = 1 << iota
	Null
	False
	True
	NaN
	Number // any other, infinite ones included
	String
	Array
	Object
	TruthyOther // a function, a regular expression, a Date and the like
	FalsyOther  // 0n
	Thrown      // the operation gives no value, because it throws

	Boolean   = False | True
	Nullish   = Undefined | Null
	Other     = TruthyOther | FalsyOther
	Primitive = Nullish | Boolean | NaN | Number | String
	JSON      = Null | Boolean | Number | String | Array | Object
	AnyValue  = Primitive | Array | Object | Other
)

// A thrown is what an operation evaluates to if it throws.
type thrown struct{ err error }

// TypeOf returns the sort of a known value.
func TypeOf(v value.Value) Types {
	switch v := v.(type) {
	case nil:
		return Null
	case value.Undefined:
		return Undefined
	case bool:
		if v {
			return True
		}
		return False
	case float64:
		if math.IsNaN(v) {
			return NaN
		}
		return Number
	case string:
		return String
	case *value.Array:
		return Array
	case *value.Object:
		return Object
	case thrown:
		return Thrown
	}
	if value.Truthy(v) {
		return TruthyOther
	}
	return FalsyOther
}

// Within reports whether every sort in t is in other too.
func (t Types) Within(other Types) bool { return t&^other == 0 }

// singletons are the sorts that have just one value, the most ordinary first.
var singletons = [...]value.Value{false, true, nil, value.Undefined{}, math.NaN()}
