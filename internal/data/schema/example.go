package schema

import (
	"cmp"
	"iter"
	"slices"
	"strconv"

	"github.com/rehearse/rehearse/internal/data/value"
)

// The limits of the hunt for an example.
const (
	maxGuesses      = 20_000
	maxExampleDepth = 32
	maxExampleSize  = 1 << 20 // characters in a string
	patience        = 200     // wrong guesses in a row before a type or branch is given up
	variants        = 4       // values tried for one part when the whole is refused
)

// Example returns a small value that [Schema.Accepts] for sub, and false if it
// finds none. Strings are text wherever the schema allows, an object has just
// the properties that it needs, and an array has one item if it may. The same
// arguments give the same value.
func (s *Schema) Example(sub value.Value, text string) (value.Value, bool) {
	return first(s.Examples(sub, text))
}

// Examples yields distinct values of which [Schema.Example] gives the first.
func (s *Schema) Examples(sub value.Value, text string) iter.Seq[value.Value] {
	return (&exampleMaker{schema: s, text: text, open: map[*value.Object]int{}}).valid(sub)
}

// An exampleMaker guesses values from the keywords that it understands, and lets
// the validator judge them, so it need not be right about how keywords combine.
type exampleMaker struct {
	schema  *Schema
	text    string
	guesses int
	depth   int
	open    map[*value.Object]int // the schemas being worked on, to notice recursion
}

type candidates = iter.Seq[value.Value]

func first(values candidates) (value.Value, bool) {
	for v := range values {
		return v, true
	}
	return nil, false
}

func take(values candidates, n int) []value.Value {
	var taken []value.Value
	if n > 0 {
		for v := range values {
			if taken = append(taken, v); len(taken) == n {
				break
			}
		}
	}
	return taken
}

// valid yields distinct values that sub accepts, the plainest first.
func (e *exampleMaker) valid(sub value.Value) candidates {
	return func(yield func(value.Value) bool) {
		o := value.ObjectAt(sub)
		if sub == false || e.depth > maxExampleDepth || o != nil && e.open[o] > 1 {
			return
		}
		e.depth++
		e.open[o]++
		defer func() { e.depth--; e.open[o]-- }()
		validator, seen := e.schema.part(sub), map[string]bool{}
		for source := range e.sources(sub, 0) {
			misses := 0
			for v := range source {
				if value.Larger(v, 2*maxExampleSize) {
					e.guesses = maxGuesses
				}
				if e.guesses++; e.guesses > maxGuesses {
					return
				}
				if !validator.accepts(v) {
					text, _ := v.(string)
					e.guesses += len(text) / 16 // a long guess costs as much as many short ones
					if misses++; misses > patience {
						break
					}
				} else if key := value.JSON(v); !seen[key] {
					if seen[key], misses = true, 0; !yield(v) {
						return
					}
				}
			}
		}
	}
}

// sources yields a run of guesses for each way of meeting sub.
func (e *exampleMaker) sources(sub value.Value, splits int) iter.Seq[candidates] {
	return func(yield func(candidates) bool) {
		resolved := e.schema.Resolve(sub)
		if e.guesses++; resolved == false || splits > maxExampleDepth || e.guesses > maxGuesses {
			return
		}
		o := value.ObjectAt(resolved)
		cases := Cases(o)
		for _, narrower := range cases {
			for source := range e.sources(narrower, splits+1) {
				if !yield(source) {
					return
				}
			}
		}
		if cases == nil {
			for _, source := range e.direct(o) {
				if !yield(source) {
					return
				}
			}
		}
	}
}

// Cases turns one choice that a schema offers into a schema for each case. It
// returns nil if there is no choice.
func Cases(o *value.Object) []value.Value {
	var cases []value.Value
	for _, keyword := range []string{"oneOf", "anyOf"} {
		for _, branch := range value.ItemsAt(o, keyword) {
			cases = append(cases, both(o.Without(keyword), branch))
		}
		if cases != nil {
			return cases
		}
	}
	if has(o, "if") {
		rest := o.Without("if", "then", "else")
		return append(cases, both(rest, schemaUnder(o, "else")), both(rest, both(value.At(o, "if"), schemaUnder(o, "then"))))
	}
	return nil
}

func (e *exampleMaker) direct(o *value.Object) []candidates {
	if constant, ok := o.Get("const"); ok {
		return []candidates{slices.Values([]value.Value{constant})}
	}
	if choices := value.ItemsAt(o, "enum"); choices != nil {
		if value.Contains(choices, e.text) {
			choices = append([]value.Value{e.text}, choices...)
		}
		return []candidates{slices.Values(choices)}
	}
	var sources []candidates
	kinds := cmp.Or(kindsOf(o), groupsOf(o), ^kind(0))
	for _, of := range []struct {
		kinds   kind
		guesses candidates
	}{
		{kindString, e.strings(o)},
		{kindNumber, numbers(o)},
		{kindBoolean, slices.Values([]value.Value{true, false})},
		{kindObject, e.objects(o)},
		{kindArray, e.arrays(o)},
		{kindNull, slices.Values([]value.Value{nil})},
	} {
		if kinds&of.kinds != 0 {
			sources = append(sources, of.guesses)
		}
	}
	suggested := slices.Clone(value.ItemsAt(o, "examples"))
	if fallback, ok := o.Get("default"); ok {
		suggested = append(suggested, fallback)
	}
	return append(sources, slices.Values(suggested))
}

// sizeAt reads a bound on a size, capped so that it is safe to count up to.
func sizeAt(o *value.Object, keyword string, otherwise int) int {
	if limit, ok := value.At(o, keyword).(float64); ok {
		return int(max(0, min(limit, maxExampleSize+1)))
	}
	return otherwise
}

func (e *exampleMaker) arrays(o *value.Object) candidates {
	return func(yield func(value.Value) bool) {
		least, item := sizeAt(o, "minItems", 0), schemaUnder(o, "items")
		if least > maxGuesses {
			return
		}
		for _, size := range []int{max(least, 1), least, max(least, 1) + 1} {
			if size == 0 && !yield(value.NewArray()) {
				return
			}
			if size == 0 || size > 1 && size > least && e.isRecursive(item) {
				continue
			}
			for shift := 0; e.guesses <= maxGuesses; shift++ {
				items, ok := e.items(o, size, shift)
				if !ok {
					break
				}
				if !yield(value.NewArray(items...)) {
					return
				}
				if shift == patience/4 {
					break
				}
			}
		}
	}
}

func (e *exampleMaker) isRecursive(sub value.Value) bool {
	o := value.ObjectAt(sub)
	return o != nil && e.open[o] > 0
}

// items fills an array. Each shift gives the first item another value.
func (e *exampleMaker) items(o *value.Object, size, shift int) ([]value.Value, bool) {
	tuple, rest := value.ItemsAt(o, "items"), schemaUnder(o, "items")
	if tuple != nil {
		rest = schemaUnder(o, "additionalItems")
	}
	if e.isRecursive(rest) && size > sizeAt(o, "minItems", 0) {
		return nil, false
	}
	unique := value.At(o, "uniqueItems") == true
	var items []value.Value
	for i := 0; i == 0 || i < min(size, len(tuple)); i++ {
		schema := rest
		if i < len(tuple) {
			schema = tuple[i]
		}
		skip := 0
		if i == 0 {
			schema, skip = both(schema, schemaUnder(o, "contains")), shift
		}
		for v := range e.valid(schema) {
			if skip--; skip < 0 && (!unique || !value.Contains(items, v)) {
				items = append(items, v)
				break
			}
		}
		if len(items) == i {
			return nil, false
		}
	}
	if len(items) < size {
		items = e.extend(items, rest, size, unique)
	}
	return items, len(items) == size
}

func (e *exampleMaker) extend(items []value.Value, schema value.Value, size int, unique bool) []value.Value {
	chosen := len(items)
	for v := range e.valid(schema) {
		if !value.Contains(items[:chosen], v) || !unique {
			items = append(items, v)
		}
		for !unique && len(items) < size {
			items = append(items, v)
			e.guesses++
		}
		if len(items) == size {
			break
		}
	}
	return items
}

// objects yields the least object, then others that differ in one property.
func (e *exampleMaker) objects(o *value.Object) candidates {
	return func(yield func(value.Value) bool) {
		least, ok := e.leastObject(o)
		if !ok || !yield(least) {
			return
		}
		names := append(least.Keys(), value.ObjectAt(o, "properties").Keys()...)
		for _, count := range []int{variants, patience} {
			for _, name := range append(names, "key") {
				for _, v := range take(e.valid(e.schema.Property(o, name)), count) {
					other := least.Clone()
					if other.Set(name, v); !e.demand(o, other, name) {
						continue
					}
					if !yield(other) {
						return
					}
				}
			}
		}
	}
}

func (e *exampleMaker) leastObject(o *value.Object) (*value.Object, bool) {
	object, required := value.NewObject(0), asNames(value.At(o, "required"))
	declared := value.ObjectAt(o, "properties").Keys()
	for _, name := range append(slices.Clone(declared), required...) { // in the author's order
		if slices.Contains(required, name) && !e.demand(o, object, name) {
			return nil, false
		}
	}
	least := sizeAt(o, "minProperties", 0)
	if object.Len() >= least {
		return object, true
	}
	for _, name := range append(declared, e.spareNames(o, least)...) {
		if object.Len() < least {
			e.demand(o, object, name)
		}
	}
	return object, true
}

// spareNames invents names for properties that the schema does not declare.
func (e *exampleMaker) spareNames(o *value.Object, count int) []string {
	var names []string
	count = min(count, maxGuesses)
	allowed := both(value.ObjectOf("type", "string"), schemaUnder(o, "propertyNames"))
	for source := range value.ObjectAt(o, "patternProperties").All() {
		names = append(names, asNames(value.NewArray(take(e.valid(both(allowed, value.ObjectOf("pattern", source))), count)...))...)
	}
	if has(o, "propertyNames") {
		return append(names, asNames(value.NewArray(take(e.valid(allowed), count)...))...)
	}
	for i := range count {
		names = append(names, "key"+strconv.Itoa(i+1))
	}
	return names
}

// demand gives object a property, if it lacks it, and those that depend on it.
func (e *exampleMaker) demand(o, object *value.Object, name string) bool {
	if !has(object, name) {
		v, ok := first(e.valid(e.schema.Property(o, name)))
		if !ok {
			return false
		}
		object.Set(name, v)
	}
	needs := value.At(value.At(o, "dependencies"), name)
	if isSchema(needs) {
		needs = value.At(needs, "required")
	}
	return !slices.ContainsFunc(asNames(needs), func(other string) bool {
		return !has(object, other) && !e.demand(o, object, other)
	})
}

// Property returns all that o, a resolved part of the schema, asks of a property.
func (s *Schema) Property(o *value.Object, name string) value.Value {
	schema, described := value.ObjectAt(o, "properties").Get(name)
	if !described {
		schema = true
	}
	for source, sub := range value.ObjectAt(o, "patternProperties").All() {
		if s.Accepts(value.ObjectOf("pattern", source), name) {
			schema, described = both(schema, sub), true
		}
	}
	if !described {
		return schemaUnder(o, "additionalProperties")
	}
	return schema
}
