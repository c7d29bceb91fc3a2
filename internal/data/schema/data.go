package schema

import (
	"strings"

	"github.com/rehearse/rehearse/internal/data/value"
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
