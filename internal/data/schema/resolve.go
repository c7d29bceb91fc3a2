package schema

import (
	"slices"

	"github.com/rehearse/rehearse/internal/data/value"
)

// Resolve returns sub with its $ref followed and its allOf merged into it, so
// that its type, properties and bounds can be read off one object. What cannot
// be merged, such as a second pattern, stays under allOf: the result accepts the
// same values as sub. Schemas nested in it are resolved only on request.
func (s *Schema) Resolve(sub value.Value) value.Value {
	if o := value.ObjectAt(sub); !has(o, "$ref") && !has(o, "allOf") {
		return sub
	}
	m := merger{document: s.document, seen: map[*value.Object]bool{}}
	if !m.gather(sub) {
		return false
	}
	if len(m.parts) == 1 {
		return m.parts[0]
	}
	m.merged = value.NewObject(0)
	for _, part := range m.parts {
		if !m.merge(part) {
			return false
		}
	}
	if m.unmerged != nil {
		m.merged.Set("allOf", value.NewArray(m.unmerged...))
	}
	return m.merged
}

type merger struct {
	document *document
	seen     map[*value.Object]bool
	parts    []*value.Object // all of which must hold; none has $ref or allOf
	merged   *value.Object
	unmerged []value.Value
}

// gather collects the parts of a schema, and reports whether it can be met.
func (m *merger) gather(schema value.Value) bool {
	o := value.ObjectAt(schema)
	if o == nil || m.seen[o] {
		return schema != false
	}
	m.seen[o] = true
	if !has(o, "$ref") && !has(o, "allOf") {
		m.parts = append(m.parts, o)
		return true
	}
	if own := o.Without("$ref", "allOf"); own.Len() > 0 {
		m.parts = append(m.parts, own)
	}
	if has(o, "$ref") {
		if to, ok := m.document.follow(o); !ok || !m.gather(to.schema) {
			return false
		}
	}
	return !slices.ContainsFunc(value.ItemsAt(o, "allOf"), func(part value.Value) bool { return !m.gather(part) })
}

// merge adds a part, and reports whether some value may still be valid.
func (m *merger) merge(part *value.Object) bool {
	if !m.mergeTypes(part) {
		return false
	}
	m.mergeProperties(part)
	m.mergeTogether(part, "if", "then", "else")
	if kindOf(value.At(part, "items")) == kindArray || kindOf(value.At(m.merged, "items")) == kindArray {
		m.mergeTogether(part, "items", "additionalItems")
		part = part.Without("items")
	}
	rest := part.Without("type", "nullable", "properties", "patternProperties", "additionalProperties",
		"if", "then", "else", "additionalItems")
	for keyword, v := range rest.All() {
		m.mergeKeyword(keyword, v)
	}
	return !has(m.merged, "enum") || len(value.ItemsAt(m.merged, "enum")) > 0
}

// kindsOf returns the types that a schema allows, or 0 if it does not say.
func kindsOf(o *value.Object) kind {
	kinds := kindsNamed(asNames(value.At(o, "type")))
	if kinds != 0 && value.At(o, "nullable") == true {
		kinds |= kindNull
	}
	return kinds
}

func (m *merger) mergeTypes(part *value.Object) bool {
	kinds := kindsOf(part)
	if kinds == 0 {
		return true
	}
	if earlier := kindsOf(m.merged); earlier != 0 {
		kinds &= earlier
	}
	if names := namesOf(kinds); len(names) == 1 {
		m.merged.Set("type", names[0])
	} else {
		m.merged.Set("type", value.TextArray(names))
	}
	return kinds != 0
}

// mergeTogether moves keywords that mean something only beside one another.
func (m *merger) mergeTogether(part *value.Object, keywords ...string) {
	into := m.merged
	if slices.ContainsFunc(keywords, func(keyword string) bool { return has(m.merged, keyword) }) {
		into = value.NewObject(len(keywords))
	}
	for _, keyword := range keywords {
		if v, ok := part.Get(keyword); ok {
			into.Set(keyword, v)
		}
	}
	if into != m.merged && into.Len() > 0 {
		m.unmerged = append(m.unmerged, into)
	}
}

func (m *merger) mergeProperties(part *value.Object) {
	if has(part, "patternProperties") || has(m.merged, "patternProperties") {
		m.mergeTogether(part, "properties", "patternProperties", "additionalProperties")
		return
	}
	if has(part, "properties") || has(m.merged, "properties") {
		properties := value.NewObject(0)
		for _, name := range append(value.ObjectAt(m.merged, "properties").Keys(), value.ObjectAt(part, "properties").Keys()...) {
			properties.Set(name, both(propertySchema(m.merged, name), propertySchema(part, name)))
		}
		m.merged.Set("properties", properties)
	}
	if has(part, "additionalProperties") {
		m.merged.Set("additionalProperties", both(schemaUnder(m.merged, "additionalProperties"), value.At(part, "additionalProperties")))
	}
}

// schemaUnder returns the schema that a keyword holds, or else true.
func schemaUnder(o *value.Object, keyword string) value.Value {
	if v := value.At(o, keyword); isSchema(v) {
		return v
	}
	return true
}

// propertySchema returns what o asks of a property, patterns aside.
func propertySchema(o *value.Object, name string) value.Value {
	if v, ok := value.ObjectAt(o, "properties").Get(name); ok {
		return v
	}
	return schemaUnder(o, "additionalProperties")
}

// both returns a schema that demands all that a and b do.
func both(a, b value.Value) value.Value {
	switch {
	case a == true || b == false:
		return b
	case b == true || a == false:
		return a
	}
	return value.ObjectOf("allOf", value.NewArray(a, b))
}

func (m *merger) mergeKeyword(keyword string, v value.Value) {
	earlier, clash := m.merged.Get(keyword)
	bound := slices.IndexFunc(boundRules[:], func(r boundRule) bool { return r.keyword == keyword })
	switch {
	case !clash:
	case !isRule(keyword) || value.Equal(earlier, v):
		return
	case bound >= 0:
		a, _ := earlier.(float64)
		if b, _ := v.(float64); boundRules[bound].upper() == (a < b) {
			return
		}
	case keyword == "required":
		added := slices.DeleteFunc(slices.Clone(value.ItemsAt(v)), func(name value.Value) bool { return value.Contains(value.ItemsAt(earlier), name) })
		v = value.NewArray(slices.Concat(value.ItemsAt(earlier), added)...)
	case keyword == "enum":
		v = value.NewArray(slices.DeleteFunc(slices.Clone(value.ItemsAt(earlier)), func(choice value.Value) bool { return !value.Contains(value.ItemsAt(v), choice) })...)
	case keyword == "items" || keyword == "propertyNames":
		v = both(earlier, v)
	case keyword == "uniqueItems":
		v = true
	default:
		m.unmerged = append(m.unmerged, value.ObjectOf(keyword, v))
		return
	}
	m.merged.Set(keyword, v)
}
