// Package value holds JavaScript values and their JSON form.
//
// Workflows observe JavaScript's rules (key order, number formatting, UTF-16
// lengths, the wording of JSON errors) and those observations reach prompts, so
// encoding/json and Go maps will not do.
//
// A value is never changed once it has been handed on. That is what lets runs
// share literals, and lets the search fork a run without copying its data.
package value

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/rehearse/rehearse/internal/base/lists"
)

// A Value is nil (null), [Undefined], a bool, a float64, a string, an [*Array],
// an [*Object], a [*Regexp] or a [Foreign]. A string holds UTF-8, with a lone
// surrogate encoded as its three bytes.
type Value = any

// Undefined is JavaScript's undefined.
type Undefined struct{}

// An Array is a list with an identity.
type Array struct{ Items []Value }

// NewArray returns an array that owns items.
func NewArray(items ...Value) *Array { return &Array{Items: items} }

// TextArray returns an array of some strings.
func TextArray(texts []string) *Array {
	return NewArray(lists.Map(texts, func(text string) Value { return text })...)
}

// A Regexp is a regular expression as JavaScript spells it.
type Regexp struct{ Source, Flags string }

// A Foreign is a value that only the JavaScript engine can work with, such as a
// function, a Date or a Map.
type Foreign interface {
	// Text returns what String(x) gives.
	Text() string
	// Data returns what survives JSON.stringify, or Undefined if nothing does.
	Data() Value
	// Truthy reports whether a condition holds for it; one does not for 0n.
	Truthy() bool
	// Same and Equal compare it with another, as the functions of those names do.
	Same(other Foreign) bool
	Equal(other Foreign) bool
}

// An Object keeps its keys in JavaScript's order: array indexes ascending, then
// the other keys as they were added. A nil *Object reads as empty.
type Object struct {
	fields []field
	index  map[string]int // built once a linear scan would be slow
	mixed  bool           // an array index was added out of order; see ordered
}

type field struct {
	key   string
	value Value
}

const scanLimit = 16

// NewObject returns an empty object with room for size keys.
func NewObject(size int) *Object { return &Object{fields: make([]field, 0, size)} }

// ObjectOf builds an object from alternating string keys and values.
func ObjectOf(pairs ...Value) *Object {
	o := NewObject(len(pairs) / 2)
	for i := 0; i+1 < len(pairs); i += 2 {
		key, _ := pairs[i].(string)
		o.Set(key, pairs[i+1])
	}
	return o
}

// Len returns the number of keys.
func (o *Object) Len() int {
	if o == nil {
		return 0
	}
	return len(o.fields)
}

// Get returns the value of key and whether it is present.
func (o *Object) Get(key string) (Value, bool) {
	if i := o.find(key); i >= 0 {
		return o.fields[i].value, true
	}
	return nil, false
}

// Set adds or replaces a key. Only the builder of an object may call it.
func (o *Object) Set(key string, v Value) {
	if i := o.find(key); i >= 0 {
		o.fields[i].value = v
		return
	}
	if _, ok := ArrayIndex(key); ok && len(o.fields) > 0 {
		o.mixed = true
	}
	o.fields = append(o.fields, field{key, v})
	switch {
	case o.index != nil:
		o.index[key] = len(o.fields) - 1
	case len(o.fields) > scanLimit:
		o.index = make(map[string]int, 2*len(o.fields))
		for i, f := range o.fields {
			o.index[f.key] = i
		}
	}
}

// All yields the keys and values in order.
func (o *Object) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for _, f := range o.ordered() {
			if !yield(f.key, f.value) {
				return
			}
		}
	}
}

// Keys returns the keys in order.
func (o *Object) Keys() []string {
	return lists.Map(o.ordered(), func(f field) string { return f.key })
}

// Clone returns a shallow copy that the caller may change.
func (o *Object) Clone() *Object {
	clone := NewObject(o.Len() + 1)
	if o != nil && !o.mixed {
		clone.fields, clone.index = append(clone.fields, o.fields...), maps.Clone(o.index)
		return clone
	}
	for _, f := range o.ordered() {
		clone.Set(f.key, f.value)
	}
	return clone
}

// Without returns a shallow copy that lacks some keys.
func (o *Object) Without(keys ...string) *Object {
	rest := NewObject(o.Len())
	for key, v := range o.All() {
		if !slices.Contains(keys, key) {
			rest.Set(key, v)
		}
	}
	return rest
}

// Clone returns a copy of v that shares no array or object with it.
func Clone(v Value) Value {
	switch v := v.(type) {
	case *Array:
		return NewArray(lists.Map(v.Items, Clone)...)
	case *Object:
		o := NewObject(v.Len())
		for key, item := range v.All() {
			o.Set(key, Clone(item))
		}
		return o
	}
	return v
}

func (o *Object) find(key string) int {
	if o == nil {
		return -1
	}
	if o.index != nil {
		if i, ok := o.index[key]; ok {
			return i
		}
		return -1
	}
	for i := range o.fields {
		if o.fields[i].key == key {
			return i
		}
	}
	return -1
}

// ordered sorts on reading, because sorting on each Set would be quadratic.
func (o *Object) ordered() []field {
	if o == nil {
		return nil
	}
	if !o.mixed {
		return o.fields
	}
	rank := func(f field) int64 {
		if i, ok := ArrayIndex(f.key); ok {
			return i
		}
		return 1 << 32
	}
	sorted := slices.Clone(o.fields)
	slices.SortStableFunc(sorted, func(a, b field) int { return cmp.Compare(rank(a), rank(b)) })
	return sorted
}

// ArrayIndex reports whether JavaScript reads key as an array index.
func ArrayIndex(key string) (int64, bool) {
	if key == "" || key[0] < '0' || key[0] > '9' || (key[0] == '0' && len(key) > 1) {
		return 0, false
	}
	i, err := strconv.ParseInt(key, 10, 64)
	return i, err == nil && i < 1<<32-1
}
