package sym

import (
	"slices"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A subject is what is tested against a shape: a value, or only a domain.
type subject struct {
	value  *Value
	domain Domain
}

func (p *Path) subject(v Value) subject {
	if kind := v.Kind(); v.IsKnown() || kind == RecordKind || kind == ListKind {
		return subject{&v, p.ownDomain(v)}
	}
	return subject{domain: p.Domain(v)}
}

// ownDomain is the domain of a value that is known, a record or a list, less any
// fact. To ask for those would make the run depend on every part.
func (p *Path) ownDomain(v Value) Domain {
	if v.IsUnknown() {
		return p.bound(v)
	}
	return p.Domain(v)
}

// maxEntailment bounds how far a proof follows a schema, which may refer to itself.
const maxEntailment = 12

// entails reports whether a subject is sure to meet a shape. It goes keyword by
// keyword, and one that it cannot read is not sure.
func (p *Path) entails(x subject, s *shape, depth int) bool {
	switch {
	case x.value != nil && x.value.IsKnown():
		return s.document.schema.Accepts(s.node, x.value.known)
	case s.node == true, x.domain.Empty():
		return true
	case x.domain.Types&(Undefined|Thrown) != 0, s.node == false, depth == maxEntailment:
		return false
	case hasShape(x.domain.shapes, s):
		return true
	}
	if values, ok := x.domain.Values(maxCombinations); ok {
		return !slices.ContainsFunc(values, func(v value.Value) bool { return !s.document.schema.Accepts(s.node, v) })
	}
	for keyword := range value.ObjectAt(s.node).All() {
		if !p.entailsKeyword(x, s, keyword, depth+1) && !sharesKeyword(x.domain, s, keyword) {
			return false
		}
	}
	return true
}

func (p *Path) entailsKeyword(x subject, s *shape, keyword string, depth int) bool {
	d := x.domain
	v, _ := s.keyword(keyword)
	limit, _ := v.(float64)
	meets := func(part *shape) bool { return part != nil && p.entails(x, part, depth) }
	switch keyword {
	case "$schema", "$id", "$comment", "$defs", "definitions", "title", "description", "default", "examples", "format",
		"deprecated", "readOnly", "writeOnly", "nullable":
		return true
	case "type":
		wanted := s.typed(v)
		return d.Types.Within(wanted.Types) &&
			(d.Types&Number == 0 || d.Numbers.within(finite) && (d.Numbers.Whole || !wanted.Numbers.Whole))
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		wanted, _ := s.narrowing(keyword)
		return d.Types&Number == 0 || d.Numbers.within(wanted.Numbers.Range)
	case "multipleOf":
		return d.Types&Number == 0
	case "minLength":
		return d.Types&String == 0 || d.Texts.Min >= 2*limit-1
	case "maxLength":
		return d.Types&String == 0 || d.Texts.Max <= limit
	case "pattern":
		return d.Types&String == 0
	case "minItems", "maxItems":
		wanted, _ := s.narrowing(keyword)
		return d.Types&Array == 0 || d.Items.within(wanted.Items)
	case "items":
		return d.Types&Array == 0 || TypeOf(v) != Array && p.entailsItems(x, s.document.shape(v), depth)
	case "properties", "required", "additionalProperties":
		return d.Types&Object == 0 || p.entailsFields(x, s, keyword, depth)
	case "$ref":
		return meets(s.target())
	case "allOf":
		return !slices.ContainsFunc(s.children(keyword), func(part *shape) bool { return !meets(part) })
	case "anyOf":
		return slices.ContainsFunc(s.children(keyword), meets)
	}
	return false
}

func (p *Path) entailsItems(x subject, item *shape, depth int) bool {
	if x.value == nil {
		return x.domain.Items.Max == 0 || p.entails(subject{domain: x.domain.Item()}, item, depth)
	}
	return !slices.ContainsFunc(x.value.Parts(), func(v Value) bool { return !p.entails(p.subject(v), item, depth) })
}

func (p *Path) entailsFields(x subject, s *shape, keyword string, depth int) bool {
	field := func(name string) subject {
		if x.value == nil {
			return subject{domain: x.domain.Only(Object).field(name)}
		}
		return p.subject(Field(*x.value, name))
	}
	switch keyword {
	case "required":
		return !slices.ContainsFunc(value.ItemsAt(s.node, keyword), func(name value.Value) bool {
			return field(value.String(name)).domain.Types&Undefined != 0
		})
	case "properties":
		for name, node := range value.SchemaProperties(s.node).All() {
			present := field(name)
			present.domain.Types &^= Undefined
			if value.Inherited(name) || !present.domain.Empty() && !p.entails(present, s.document.shape(node), depth) {
				return false
			}
		}
		return true
	}
	if additional, _ := s.keyword(keyword); additional == true {
		return true
	}
	undeclared := func(name string) bool { return value.Inherited(name) || !slices.Contains(s.declared(), name) }
	if x.value != nil {
		keys, _, ok := x.value.Fields()
		return ok && !slices.ContainsFunc(keys, undeclared)
	}
	return slices.ContainsFunc(x.domain.shapes, func(known *shape) bool {
		additional, _ := known.keyword(keyword)
		_, patterned := known.keyword("patternProperties")
		return additional == false && !patterned && !slices.ContainsFunc(known.declared(), undeclared)
	})
}

// sharesKeyword reports whether a domain is known to meet a schema with the very
// same keyword. Keywords whose meaning depends on their neighbours do not count.
func sharesKeyword(d Domain, s *shape, keyword string) bool {
	switch keyword {
	case "type", "additionalProperties", "additionalItems", "if", "then", "else", "$ref":
		return false
	}
	v, _ := s.keyword(keyword)
	return !refers(v) && slices.ContainsFunc(d.shapes, func(known *shape) bool {
		w, ok := known.keyword(keyword)
		return ok && value.Equal(v, w)
	})
}
