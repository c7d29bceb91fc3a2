// Package dig reads inside values of unknown shape, such as replies and the
// schemas that users write. What is missing, or of another type, reads as empty.
package dig

import (
	"slices"

	"github.com/rehearse/rehearse/internal/data/value"
)

// At follows keys through nested objects, and returns nil where one is missing.
func At(v value.Value, keys ...string) value.Value {
	for _, key := range keys {
		object, _ := v.(*value.Object)
		v, _ = object.Get(key)
	}
	return v
}

// As returns what [At] finds if that is a T, and else T's zero value.
func As[T any](v value.Value, keys ...string) T {
	typed, _ := At(v, keys...).(T)
	return typed
}

// Object returns the object that [At] finds, or nil.
func Object(v value.Value, keys ...string) *value.Object { return As[*value.Object](v, keys...) }

// Items returns the items of the array that [At] finds, or nil.
func Items(v value.Value, keys ...string) []value.Value {
	if list := As[*value.Array](v, keys...); list != nil {
		return list.Items
	}
	return nil
}

// Properties returns the schema of each property that a schema declares, by name.
func Properties(schema value.Value) *value.Object { return Object(schema, "properties") }

// Requires reports whether a schema lists a property as required.
func Requires(schema value.Value, name string) bool {
	return slices.Contains(Items(schema, "required"), value.Value(name))
}

// Closed reports whether a schema allows only the properties that it declares.
func Closed(schema value.Value) bool {
	return At(schema, "additionalProperties") == false && At(schema, "patternProperties") == nil
}
