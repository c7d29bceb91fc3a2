package sample

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
)

// Limits on what is enumerated. Past one, the search reports a gap.
const (
	maxCombinations = 4096
	maxSchemaDepth  = 8
	maxSteeredItems = 4 // the longest list whose every length and content is tried
	maxWitnesses    = 8 // the longest list that is tried for the sake of counting its items
	maxListed       = 64
)

// A variant is one way of filling in the parts of a value that steer nothing.
type variant string

const (
	plain        variant = ""
	emptyStrings variant = "empty strings"
	emptyLists   variant = "empty lists"
	longerLists  variant = "lists of two"
	bareMinimum  variant = "no optional fields"
)

// A generator makes the values that stand for all those of one schema.
type generator struct {
	*builder
	schema  *schema.Schema
	subject string // what the value is, for messages
	owner   string // tells its markers from those of other schemas
	name    string // what to call its text if it is a bare string
	// optional is set if the schema may well have no valid value.
	optional bool
	variant  variant
}

// A place is a position inside the value being made.
type place struct {
	path, name string
	depth      int
}

func (p place) field(name string) place { return place{p.path + "." + name, name, p.depth + 1} }
func (p place) item(i int) place {
	return place{fmt.Sprintf("%s[%d]", p.path, i), p.name, p.depth + 1}
}

func (g *generator) describe(at place) string {
	if at.path == "" {
		return g.subject
	}
	return strings.TrimPrefix(at.path, ".") + " in " + g.subject
}

// cannot reports a gap at each of the places.
func (g *generator) cannot(places []source.Pos, at place, why string) {
	for _, pos := range places {
		g.gap(pos, "this depends on %s, %s", g.describe(at), why)
	}
}

func (g *generator) giveUp(at place, why string) {
	if !g.optional {
		g.gap(g.set.effect.pos, "not every class of %s is tried: %s", g.describe(at), why)
	}
}

// classes yields the valid values, and at the level All the sparse and invalid ones.
func (g *generator) classes(u usage, yield func(Kind, value.Value, string)) {
	valid := g.valid(u)
	if len(valid) == 0 {
		g.giveUp(place{}, "no valid value could be made")
		return
	}
	for _, v := range valid {
		yield(Ordinary, v, "")
	}
	if g.catalog.level != All {
		return
	}
	for _, g.variant = range []variant{emptyStrings, emptyLists, longerLists, bareMinimum} {
		for _, v := range g.valid(u) {
			yield(Sparse, v, string(g.variant))
		}
	}
	for _, b := range g.breaches(valid) {
		yield(Unusable, b.value, b.label)
	}
}

func (g *generator) valid(u usage) []value.Value {
	return slices.DeleteFunc(g.domain(g.schema.Value(), u, place{}), func(v value.Value) bool {
		invalid := len(g.schema.Validate(v)) > 0
		if invalid && g.variant == plain && ties(g.schema.JSON()) {
			g.giveUp(place{}, "its schema ties fields together")
		}
		return invalid
	})
}

// ties reports whether a schema may make one field's validity depend on
// another's value. A combination that it rejects may then be valid after all,
// with different free text.
func ties(schemaJSON string) bool {
	return slices.ContainsFunc([]string{"if", "not", "dependencies", "contains", "maxProperties", "minProperties", "allOf"},
		func(keyword string) bool { return strings.Contains(schemaJSON, `"`+keyword+`":`) })
}

// domain returns one value of a schema for each way in which it is used.
func (g *generator) domain(node value.Value, u usage, at place) []value.Value {
	node = g.schema.Resolve(node)
	if node == false {
		return nil
	}
	keywords, _ := node.(*value.Object)
	if v, ok := keywords.Get("const"); ok {
		return []value.Value{v}
	}
	if list, ok := keywords.Get("enum"); ok {
		return g.accepted(node, value.ItemsAt(list))
	}
	if at.depth > maxSchemaDepth {
		if !u.inert() {
			g.giveUp(at, "it is nested too deeply")
		}
		return g.example(node, "text")
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		if branches, ok := keywords.Get(keyword); ok {
			return g.branches(keywords, keyword, value.ItemsAt(branches), u, at)
		}
	}
	u = u.validated(keywords)
	var all []value.Value
	for _, kind := range g.types(keywords, u, at) {
		all = append(all, g.ofType(kind, narrowed(keywords, kind), u, at)...)
	}
	return all
}

// narrowed returns a schema that allows only one of the types that keywords do.
func narrowed(keywords *value.Object, kind string) *value.Object {
	if declared, _ := keywords.Get("type"); declared == kind {
		return keywords
	}
	return with(keywords, "type", kind)
}

func (g *generator) branches(keywords *value.Object, keyword string, branches []value.Value, u usage, at place) (all []value.Value) {
	rest := keywords.Without(keyword)
	for _, branch := range branches {
		found := g.domain(value.ObjectOf("allOf", value.NewArray(rest, branch)), u, place{at.path, at.name, at.depth + 1})
		kept := g.accepted(keywords, found)
		if len(kept) == 0 && len(found) > 0 && g.variant == plain {
			g.giveUp(at, "the branches of its "+keyword+" overlap")
		}
		all = append(all, kept...)
	}
	return all
}

// types lists the types to try. Where the schema leaves that open, it goes by
// what the workflow does with the value.
func (g *generator) types(keywords *value.Object, u usage, at place) (types []string) {
	if declared, ok := keywords.Get("type"); ok {
		if name, ok := declared.(string); ok {
			return []string{name}
		}
		for _, name := range value.ItemsAt(declared) {
			types = append(types, value.String(name))
		}
		return types
	}
	if _, ok := keywords.Get("properties"); ok {
		if g.variant == bareMinimum && !u.inert() { // such a schema lets anything else through
			return []string{"object", "null", "string"}
		}
		return []string{"object"}
	}
	g.cannot(u.steering(), at, "which can be of any type")
	if u.inert() {
		return []string{"string"}
	}
	return []string{"string", "number", "boolean", "null", "object", "array"}
}

func (g *generator) ofType(kind string, node value.Value, u usage, at place) []value.Value {
	keywords, _ := node.(*value.Object)
	switch kind {
	case "null":
		return []value.Value{nil}
	case "boolean":
		return g.accepted(node, []value.Value{true, false})
	case "string":
		return g.strings(node, u, at)
	case "array":
		return g.lists(keywords, u, at)
	case "object":
		return g.objects(keywords, u, at)
	}
	return g.numbers(node, kind == "integer", u, at)
}

func (g *generator) accepted(node value.Value, candidates []value.Value) (kept []value.Value) {
	for _, v := range candidates {
		if (node == nil || g.schema.Accepts(node, v)) && !slices.ContainsFunc(kept, func(k value.Value) bool { return value.Same(k, v) }) {
			kept = append(kept, v)
		}
	}
	return kept
}

func (g *generator) example(node value.Value, text string) []value.Value {
	if v, ok := g.schema.Example(node, text); ok {
		return []value.Value{v}
	}
	return nil
}

func (g *generator) objects(keywords *value.Object, u usage, at place) []value.Value {
	declared := value.SchemaProperties(keywords)
	others, limited := keywords.Get("additionalProperties")
	if !limited {
		others = true
	}
	names := declared.Keys()
	if others != false {
		g.cannot(u.steering(), at, "which can have any fields")
		for _, name := range value.ItemsAt(keywords, "required") {
			names = appendNew(names, value.String(name))
		}
		names = appendNew(names, u.workflowFields()...)
	}
	choices := make([][]value.Value, len(names))
	for i, name := range names {
		node, isDeclared := declared.Get(name)
		if !isDeclared {
			node = others
		}
		choices[i] = g.property(node, u.field(name), at.field(name), value.SchemaRequires(keywords, name), isDeclared)
	}
	var all []value.Value
	for _, combination := range g.product(choices, at) {
		o := value.NewObject(len(names))
		for i, v := range combination {
			if v != (value.Undefined{}) {
				o.Set(names[i], v)
			}
		}
		all = append(all, o)
	}
	return all
}

// property returns a field's values, with Undefined for its absence.
func (g *generator) property(node value.Value, u usage, at place, required, declared bool) []value.Value {
	absent := value.Value(value.Undefined{})
	if required {
		return g.domain(node, u, at)
	}
	if u.inert() && (g.variant == bareMinimum || !declared || at.depth > maxSchemaDepth/2) {
		return []value.Value{absent}
	}
	values := g.domain(node, u, at)
	asksIfAbsent := slices.ContainsFunc(u.constants(), func(c constant) bool { return c.value == nil || c.value == absent })
	if len(values) == 0 || !declared || asksIfAbsent || len(u.steering()) > 0 || g.variant != plain && !u.inert() {
		values = append(values, absent)
	}
	return values
}

// product returns every way to pick one value from each list.
func (g *generator) product(choices [][]value.Value, at place) [][]value.Value {
	count := 1
	for _, values := range choices {
		if count *= len(values); count > maxCombinations {
			count = maxCombinations + 1
		}
	}
	if count > maxCombinations {
		g.giveUp(at, fmt.Sprintf("it has more than %d combinations", maxCombinations))
		count = maxCombinations
	}
	all := make([][]value.Value, count)
	for n := range all {
		all[n] = make([]value.Value, len(choices))
		for i, rest := len(choices)-1, n; i >= 0; i-- {
			all[n][i], rest = choices[i][rest%len(choices[i])], rest/len(choices[i])
		}
	}
	return all
}

func appendNew[T comparable](list []T, more ...T) []T {
	for _, v := range more {
		if !slices.Contains(list, v) {
			list = append(list, v)
		}
	}
	return list
}
