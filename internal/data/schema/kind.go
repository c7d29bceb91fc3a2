package schema

import (
	"math"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A kind is a set of JSON Schema's types.
type kind uint8

const (
	kindNull kind = 1 << iota
	kindBoolean
	kindInteger
	kindFraction
	kindString
	kindArray
	kindObject

	kindNumber = kindInteger | kindFraction
)

// kindNamed gives 0 for a name that is not a type's.
var kindNamed = map[string]kind{
	"null":    kindNull,
	"boolean": kindBoolean,
	"integer": kindInteger,
	"number":  kindNumber,
	"string":  kindString,
	"array":   kindArray,
	"object":  kindObject,
}

func kindsNamed(names []string) kind {
	var kinds kind
	for _, name := range names {
		kinds |= kindNamed[name]
	}
	return kinds
}

// kindOf returns 0 for what JSON cannot hold, such as NaN.
func kindOf(v value.Value) kind {
	switch v := v.(type) {
	case nil:
		return kindNull
	case bool:
		return kindBoolean
	case string:
		return kindString
	case *value.Array:
		return kindArray
	case *value.Object:
		return kindObject
	case float64:
		switch {
		case math.IsNaN(v) || math.IsInf(v, 0):
			return 0
		case v == math.Trunc(v):
			return kindInteger
		}
		return kindFraction
	}
	return 0
}
