//go:build differential

package differential

import (
	"slices"

	"github.com/rehearse/rehearse/internal/data/value"
)

// An author writes schemas, and about once in slip choices makes a mistake.
type author struct {
	dice
	slip   int
	nested []string // references that may be used below a property or an item
	flat   []string // references that may be used anywhere, since they cannot loop
}

// A place is where in a schema the author is writing.
type place struct {
	depth     int
	within    string // the type that the surrounding schema has settled on
	inner     bool   // below a property or an item
	tentative bool   // where Ajv allows no defaults
}

func (p place) beside(typ string, tentative bool) place {
	return place{p.depth - 1, typ, p.inner, p.tentative || tentative}
}

func (p place) below() place { return place{p.depth - 1, "", true, p.tentative} }

func (a *author) slips() bool { return a.oneIn(a.slip) }

func (a *author) document() *value.Object {
	if a.oneIn(2) {
		return a.typed(place{depth: 3})
	}
	home := pick(a.dice, "definitions", "$defs")
	leaf := a.typed(place{depth: 1, tentative: a.oneIn(2)})
	a.flat = []string{"#/" + home + "/leaf", "#/" + home + "/an%20alias"}
	if a.oneIn(8) {
		id := pick(a.dice, "#leaf", "leaf.json", "urn:example:leaf")
		leaf.Set("$id", id)
		a.flat = append(a.flat, id)
	}
	named := a.oneIn(8)
	if a.nested = []string{"#/" + home + "/tree"}; named || a.oneIn(20) {
		a.nested = append(a.nested, "#")
	}
	definitions := value.ObjectOf("leaf", leaf, "an alias", value.ObjectOf("$ref", a.flat[0]), "tree", a.typed(place{depth: 2}))
	root := a.typed(place{depth: 3})
	root.Set(home, definitions)
	if named {
		root.Set("$id", "https://example.com/schemas/root.json")
	}
	if a.oneIn(8) {
		root.Set("$schema", pick(a.dice, "http://json-schema.org/draft-07/schema#", "http://json-schema.org/draft-07/schema", "https://json-schema.org/draft/2020-12/schema"))
	}
	return root
}

func (a *author) schema(at place) value.Value {
	refs := a.flat
	if at.inner {
		refs = slices.Concat(refs, a.nested)
	}
	switch {
	case a.oneIn(12):
		return pick[value.Value](a.dice, true, false, value.NewObject(0), value.ObjectOf("title", "t"))
	case refs != nil && a.oneIn(4):
		ref := value.ObjectOf("$ref", pick(a.dice, refs...))
		if a.oneIn(4) {
			ref.Set("const", a.data(1))
		}
		return ref
	}
	return a.typed(at)
}

func (a *author) typed(at place) *value.Object {
	o, typ := value.NewObject(0), at.within
	if typ == "" || a.slips() {
		typ = pick(a.dice, "object", "object", "object", "array", "array", "string", "string", "number", "integer", "boolean", "null")
		a.declare(o, typ)
	}
	a.keywordsFor(o, typ, at)
	if a.slips() {
		a.keywordsFor(o, pick(a.dice, "object", "array", "string", "number"), at)
	}
	a.maybe(o, 12, "const", a.data(1))
	a.maybe(o, 8, "enum", value.NewArray("ab", pick[value.Value](a.dice, 1.0, "a", nil), a.object(1)))
	if at.depth > 0 {
		a.combine(o, typ, at)
	}
	if a.slips() {
		a.blunder(o)
	}
	return o
}

func (a *author) maybe(o *value.Object, odds int, keyword string, v value.Value) {
	if a.oneIn(odds) {
		o.Set(keyword, v)
	}
}

func (a *author) declare(o *value.Object, typ string) {
	switch {
	case a.slips():
		a.maybe(o, 2, "type", value.NewArray(typ, pick(a.dice, "string", "array", "integer")))
	case typ != "null" && a.oneIn(8):
		o.Set("type", value.NewArray(typ, "null"))
	default:
		o.Set("type", pick[value.Value](a.dice, typ, typ, typ, value.NewArray(typ)))
		a.maybe(o, 15, "nullable", true)
	}
}

func (a *author) keywordsFor(o *value.Object, typ string, at place) {
	size := func() value.Value { return float64(a.IntN(4)) }
	switch typ {
	case "number", "integer":
		for _, keyword := range []string{"minimum", "exclusiveMaximum", "maximum", "exclusiveMinimum"} {
			a.maybe(o, 4, keyword, pick(a.dice, -3, 0, 1, 1.5, 10, 1e21))
		}
		a.maybe(o, 4, "multipleOf", pick(a.dice, 0.1, 0.5, 1, 2))
		a.maybe(o, 10, "format", "float")
	case "string":
		a.maybe(o, 3, "pattern", pick(a.dice, "^a", `\d$`, `^(?!ab)."?`, `^.{2}$`))
		a.maybe(o, 3, "minLength", size())
		a.maybe(o, 3, "maxLength", size())
		a.maybe(o, 10, "format", "email")
	case "array":
		a.maybe(o, 4, "minItems", size())
		a.maybe(o, 4, "maxItems", size())
		a.maybe(o, 2, "uniqueItems", !a.oneIn(5))
		if at.depth > 0 {
			a.items(o, at)
		}
	case "object":
		a.maybe(o, 8, "minProperties", size())
		a.maybe(o, 8, "maxProperties", size())
		if at.depth > 0 {
			a.properties(o, at)
		}
	}
}

// member writes the schema of a property or a tuple's item.
func (a *author) member(at place) value.Value {
	schema := a.schema(at.below())
	if o, ok := schema.(*value.Object); ok && a.oneIn(3) && (!at.tentative || a.slips()) {
		o.Set("default", pick(a.dice, a.data(1), value.Value(value.NewObject(0))))
	}
	return schema
}

func (a *author) items(o *value.Object, at place) {
	if a.oneIn(4) {
		o.Set("items", value.NewArray(a.member(at), a.member(at)))
		if o.Set("additionalItems", false); a.oneIn(2) {
			o.Set("additionalItems", a.schema(at.below()))
			o.Set("maxItems", 2.0)
		}
		if !a.slips() {
			o.Set("minItems", 2.0)
		}
	} else if !a.oneIn(4) {
		o.Set("items", a.schema(at.below()))
	}
	at.tentative = true
	a.maybe(o, 6, "contains", a.schema(at.below()))
}

func (a *author) properties(o *value.Object, at place) {
	properties, required := value.NewObject(0), value.NewArray()
	for range a.IntN(4) {
		name := pick(a.dice, "a", "a", "b", "b", "c", "c", "1", "1", "p/q~é ", "p/q~é ")
		if !at.tentative && a.oneIn(20) {
			name = "hasOwnProperty" // which every object inherits
		}
		if _, taken := properties.Get(name); !taken && a.oneIn(2) {
			required.Items = append(required.Items, name)
		}
		properties.Set(name, a.member(at))
	}
	if a.slips() {
		required.Items = append(required.Items, a.name())
	}
	o.Set("properties", properties)
	o.Set("required", required)
	a.maybe(o, 2, "additionalProperties", pick(a.dice, false, a.schema(at.below())))
	a.maybe(o, 6, "patternProperties", value.ObjectOf(`^x\d`, a.schema(at.below()), "2$", a.schema(at.below())))
	a.maybe(o, 10, "propertyNames", a.typed(place{within: "string", tentative: true}))
	a.maybe(o, 8, "dependencies", value.ObjectOf("c", a.schema(at.beside("object", false)), "a", value.NewArray("b", "x1"), "b", value.NewArray("c")))
}

func (a *author) combine(o *value.Object, typ string, at place) {
	if typ == "boolean" || typ == "null" {
		if at.within == "" && a.oneIn(2) { // leave the type to the branches
			*o, typ = *value.NewObject(0), ""
			o.Set("anyOf", value.NewArray(a.schema(at.beside("", true)), a.schema(at.beside("", true))))
		}
	}
	for _, keyword := range []string{"allOf", "oneOf", "anyOf"} {
		if a.oneIn(10) {
			branches := value.NewArray()
			for range 1 + a.IntN(3) {
				branches.Items = append(branches.Items, a.schema(at.beside(typ, keyword != "allOf")))
			}
			o.Set(keyword, branches)
		}
	}
	if a.oneIn(14) {
		o.Set("not", a.schema(at.beside(typ, true)))
	}
	if a.oneIn(10) {
		o.Set("if", a.schema(at.beside(typ, true)))
		o.Set(pick(a.dice, "then", "else"), a.schema(at.beside(typ, false)))
		o.Set(pick(a.dice, "then", "else"), a.schema(at.beside(typ, false)))
	}
}

func (a *author) blunder(o *value.Object) {
	blunders := []struct {
		keyword string
		value   value.Value
	}{
		{"requird", true}, {"x-note", "n"}, {"id", "x"}, {"default", 1.0}, {"nullable", a.oneIn(2)},
		{"type", "text"}, {"required", true}, {"required", value.NewArray("a")}, {"minLength", -1.0}, {"exclusiveMinimum", true},
		{"enum", value.NewArray()}, {"enum", value.NewArray(1.0, 1.0)}, {"anyOf", value.NewArray()}, {"allOf", value.NewObject(0)},
		{"if", true}, {"then", true}, {"else", false}, {"additionalItems", false}, {"pattern", `a\-b`}, {"items", "string"},
		{"patternProperties", value.ObjectOf("^a", false)}, {"$ref", "#/definitions/absent"}, {"$ref", "other.json#/a"},
	}
	blunder := pick(a.dice, blunders...)
	o.Set(blunder.keyword, blunder.value)
}
