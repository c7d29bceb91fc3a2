package value

import "slices"

// At follows keys through nested objects, and returns nil where one is missing.
func At(v Value, keys ...string) Value {
	for _, key := range keys {
		object, _ := v.(*Object)
		v, _ = object.Get(key)
	}
	return v
}

// As returns what [At] finds if that is a T, and else T's zero value.
func As[T any](v Value, keys ...string) T {
	typed, _ := At(v, keys...).(T)
	return typed
}

// ObjectAt returns the object that [At] finds, or nil.
func ObjectAt(v Value, keys ...string) *Object { return As[*Object](v, keys...) }

// ItemsAt returns the items of the array that [At] finds, or nil.
func ItemsAt(v Value, keys ...string) []Value {
	if list := As[*Array](v, keys...); list != nil {
		return list.Items
	}
	return nil
}

// SchemaProperties returns the schema of each property that a schema declares, by name.
func SchemaProperties(schema Value) *Object { return ObjectAt(schema, "properties") }

// SchemaRequires reports whether a schema lists a property as required.
func SchemaRequires(schema Value, name string) bool {
	return slices.Contains(ItemsAt(schema, "required"), Value(name))
}

// SchemaClosed reports whether a schema allows only the properties that it declares.
func SchemaClosed(schema Value) bool {
	return At(schema, "additionalProperties") == false && At(schema, "patternProperties") == nil
}

// Inherited reports whether every JavaScript object has a property of that name.
func Inherited(name string) bool {
	switch name {
	case "constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable",
		"toLocaleString", "toString", "valueOf", "__proto__",
		"__defineGetter__", "__defineSetter__", "__lookupGetter__", "__lookupSetter__":
		return true
	}
	return false
}
