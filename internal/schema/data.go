package schema

import (
	"math"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/value"
)

// member returns v[key], or nil if v is no object or lacks the key.
func member(v value.Value, key string) value.Value {
	item, _ := asObject(v).Get(key)
	return item
}

func has(o *value.Object, key string) bool {
	_, ok := o.Get(key)
	return ok
}

// asObject returns nil, which reads as empty, for anything but an object.
func asObject(v value.Value) *value.Object {
	o, _ := v.(*value.Object)
	return o
}

func asList(v value.Value) []value.Value {
	if a, ok := v.(*value.Array); ok {
		return a.Items
	}
	return nil
}

// asNames reads a list of strings, or one string.
func asNames(v value.Value) []string {
	if name, ok := v.(string); ok {
		return []string{name}
	}
	var names []string
	for _, item := range asList(v) {
		names = append(names, value.String(item))
	}
	return names
}

func listOf(names []string) *value.Array {
	items := make([]value.Value, len(names))
	for i, name := range names {
		items[i] = name
	}
	return value.NewArray(items...)
}

func isSchema(v value.Value) bool { return kindOf(v)&(kindObject|kindBoolean) != 0 }

// without returns a copy of o that lacks some keys.
func without(o *value.Object, keys ...string) *value.Object {
	rest := value.NewObject(o.Len())
	for key, v := range o.All() {
		if !slices.Contains(keys, key) {
			rest.Set(key, v)
		}
	}
	return rest
}

func deepCopy(v value.Value) value.Value {
	switch v := v.(type) {
	case *value.Array:
		items := make([]value.Value, len(v.Items))
		for i, item := range v.Items {
			items[i] = deepCopy(item)
		}
		return value.NewArray(items...)
	case *value.Object:
		o := value.NewObject(v.Len())
		for key, item := range v.All() {
			o.Set(key, deepCopy(item))
		}
		return o
	}
	return v
}

// countValues counts v and all that it holds, and gives up once past limit.
func countValues(v value.Value, limit int) int {
	n := 1
	for _, item := range asList(v) {
		if n += countValues(item, limit-n); n > limit {
			return n
		}
	}
	for _, item := range asObject(v).All() {
		if n += countValues(item, limit-n); n > limit {
			return n
		}
	}
	return n
}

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

// kindNamed returns 0 for a name that is not a type's.
func kindNamed(name string) kind {
	switch name {
	case "null":
		return kindNull
	case "boolean":
		return kindBoolean
	case "integer":
		return kindInteger
	case "number":
		return kindNumber
	case "string":
		return kindString
	case "array":
		return kindArray
	case "object":
		return kindObject
	}
	return 0
}

func kindsNamed(names []string) kind {
	var kinds kind
	for _, name := range names {
		kinds |= kindNamed(name)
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

// escapeToken makes a key one step of a JSON Pointer.
func escapeToken(key string) string {
	return strings.ReplaceAll(strings.ReplaceAll(key, "~", "~0"), "/", "~1")
}

func unescapeToken(token string) string {
	return strings.ReplaceAll(strings.ReplaceAll(token, "~1", "/"), "~0", "~")
}

// encodeComponent is JavaScript's encodeURIComponent.
func encodeComponent(s string) string {
	const hex = "0123456789ABCDEF"
	b := make([]byte, 0, 64)
	for i := range len(s) {
		if c := s[i]; isAlphanumeric(rune(c)) || strings.IndexByte("-_.!~*'()", c) >= 0 {
			b = append(b, c)
		} else {
			b = append(b, '%', hex[c>>4], hex[c&15])
		}
	}
	return string(b)
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}
