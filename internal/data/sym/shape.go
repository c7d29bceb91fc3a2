package sym

import (
	"math"
	"math/big"
	"net/url"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A shape is one node of a schema. It narrows a value only through the keywords
// that are read here; any other leaves the value as it is.
type shape struct {
	id       Hash
	document *document
	node     value.Value

	domain       *Domain // of the values that meet it; nil until it is asked for
	properties   map[string]Domain
	combinations map[int]*big.Int // by depth
	visiting     bool             // so that a schema which refers to itself has an end
	test         *Op
}

// A document is a schema, and the shapes of those of its nodes that have been met.
type document struct {
	schema *schema.Schema
	shapes map[value.Value]*shape
	// scoped says that an $id may change what a reference means.
	scoped bool
}

func (p *Path) shapeOf(s *schema.Schema) *shape {
	root := p.schemas[s.JSON()]
	if root == nil {
		root = newDocument(s).shape(s.Value())
		p.schemas[s.JSON()] = root
	}
	return root
}

func newDocument(s *schema.Schema) *document {
	rest := s.JSON()
	if root := value.ObjectAt(s.Value()); value.At(root, "$id") != nil {
		rest = value.JSON(root.Without("$id"))
	}
	return &document{schema: s, shapes: map[value.Value]*shape{}, scoped: strings.Contains(rest, `"$id"`)}
}

func (doc *document) shape(node value.Value) *shape {
	s := doc.shapes[node]
	if s == nil {
		s = &shape{document: doc, node: node, properties: map[string]Domain{}, combinations: map[int]*big.Int{}}
		var d digest
		if d.known(node); refers(node) {
			d.text(doc.schema.JSON())
		}
		s.id, doc.shapes[node] = d.sum(), s
	}
	return s
}

// refers reports whether a part of a schema may mean something else in another.
func refers(node value.Value) bool { return strings.Contains(value.JSON(node), `"$ref"`) }

func (s *shape) keyword(name string) (value.Value, bool) { return value.ObjectAt(s.node).Get(name) }

func (s *shape) children(keyword string) (shapes []*shape) {
	for _, node := range value.ItemsAt(s.node, keyword) {
		shapes = append(shapes, s.document.shape(node))
	}
	return shapes
}

// target returns what the node refers to, if that is a plain pointer.
func (s *shape) target() *shape {
	pointer, local := strings.CutPrefix(value.As[string](s.node, "$ref"), "#")
	if !local || s.document.scoped || pointer != "" && pointer[0] != '/' {
		return nil
	}
	node := s.document.schema.Value()
	for _, token := range strings.Split(pointer, "/")[1:] {
		token, err := url.PathUnescape(token)
		if err != nil || token == "" {
			return nil
		}
		node = own(node, value.UnescapeToken(token))
	}
	if TypeOf(node)&(Object|Boolean) == 0 {
		return nil
	}
	return s.document.shape(node)
}

// unions returns the lists of shapes of which a value meets at least one each.
func (s *shape) unions() (unions [][]*shape) {
	for _, keyword := range [...]string{"anyOf", "oneOf"} {
		if branches := s.children(keyword); branches != nil {
			unions = append(unions, branches)
		}
	}
	return unions
}

// values returns a domain with every value that meets the shape, but for undefined.
func (s *shape) values() Domain {
	if s.domain != nil {
		return *s.domain
	}
	d := OfType(AnyValue &^ Undefined)
	if s.visiting {
		return d
	}
	s.visiting = true
	defer func() { s.visiting = false }()
	d.shapes = []*shape{s}
	for keyword := range value.ObjectAt(s.node).All() {
		if narrowed, ok := s.narrowing(keyword); ok {
			d = d.Meet(narrowed)
		}
	}
	if s.node == false {
		d.Types = 0
	}
	for _, part := range append(s.children("allOf"), s.target()) {
		if part != nil {
			d = d.Meet(part.values())
		}
	}
	for _, branches := range s.unions() {
		var either Domain
		for _, branch := range branches {
			either = either.Join(branch.values())
		}
		d = d.Meet(either)
	}
	s.domain = &d
	return d
}

var finite = Range{-math.MaxFloat64, math.MaxFloat64}

// narrowing returns the values that one keyword allows, if it is about nothing
// but a value's own sort and size.
func (s *shape) narrowing(keyword string) (Domain, bool) {
	v, _ := s.keyword(keyword)
	limit, _ := v.(float64)
	d := OfType(AnyValue)
	switch keyword {
	case "type":
		return s.typed(v), true
	case "const":
		return enumerated([]value.Value{v}), true
	case "enum":
		return enumerated(value.ItemsAt(v)), true
	case "minimum":
		d.Numbers.Min = limit
	case "maximum":
		d.Numbers.Max = limit
	case "exclusiveMinimum":
		d.Numbers.Min = math.Nextafter(limit, math.Inf(1))
	case "exclusiveMaximum":
		d.Numbers.Max = math.Nextafter(limit, math.Inf(-1))
	case "minLength":
		d.Texts.Min = limit
	case "maxLength":
		d.Texts.Max = 2 * limit // a schema counts characters, of which some take two units
	case "minItems":
		d.Items.Min = limit
	case "maxItems":
		d.Items.Max = limit
	default:
		return d, false
	}
	if _, typed := s.keyword("type"); !typed && d.Numbers.Range != anyNumber {
		return d, false // an infinite number is none to the validator, and so passes any bound
	}
	return d, true
}

func (s *shape) typed(names value.Value) Domain {
	list := value.ItemsAt(names)
	if name, ok := names.(string); ok {
		list = []value.Value{name}
	}
	sorts := map[value.Value]Types{"null": Null, "boolean": Boolean, "integer": Number, "number": Number, "string": String, "array": Array, "object": Object}
	d := OfType(0)
	for _, name := range list {
		d.Types |= sorts[name]
	}
	if nullable, _ := s.keyword("nullable"); nullable == true {
		d.Types |= Null
	}
	d.Numbers.Range, d.Numbers.Whole = finite, !holds(list, "number")
	return d
}

func enumerated(values []value.Value) Domain {
	if holds(values, 0.0) || holds(values, minusZero) {
		values = union(values, spellings(0))
	}
	d := OneOf(values...)
	d.Numbers.listed, d.Texts.listed = true, true
	return d
}

// property returns what a field may be in an object that meets the shape.
func (s *shape) property(name string) Domain {
	d, ok := s.properties[name]
	if ok {
		return d
	}
	d = OfType(AnyValue)
	if s.properties[name] = d; value.Inherited(name) {
		return d
	}
	node, described := value.SchemaProperties(s.node).Get(name)
	if _, patterned := s.keyword("patternProperties"); !described && !patterned {
		node, described = s.keyword("additionalProperties")
	}
	if described {
		d = s.document.shape(node).values().Join(OfType(Undefined))
	}
	if value.SchemaRequires(s.node, name) {
		d = d.Without(Undefined)
	}
	d = d.Meet(s.inBranches(Object, func(branch *shape) Domain { return branch.property(name) }))
	s.properties[name] = d
	return d
}

// item returns what an item may be in an array that meets the shape.
func (s *shape) item() Domain {
	d := OfType(AnyValue)
	if s.visiting {
		return d
	}
	if node, _ := s.keyword("items"); TypeOf(node)&(Object|Boolean) != 0 {
		d = s.document.shape(node).values().Join(OfType(Undefined))
	}
	if len(s.unions()) == 0 {
		return d
	}
	s.visiting = true
	defer func() { s.visiting = false }()
	return d.Meet(s.inBranches(Array, (*shape).item))
}

// inBranches returns what the shape's unions say of a part of an array or an object.
func (s *shape) inBranches(sort Types, part func(*shape) Domain) Domain {
	d := OfType(AnyValue)
	for _, branches := range s.unions() {
		var either Domain
		for _, branch := range branches {
			if whole := branch.values(); whole.Types&sort != 0 {
				either = either.Join(whole.inside(part))
			}
		}
		d = d.Meet(either)
	}
	return d
}

// declared lists the properties that the shape itself describes.
func (s *shape) declared() []string { return value.SchemaProperties(s.node).Keys() }

// Declared lists the fields that the domain's schemas describe.
func (d Domain) Declared() []string {
	var names distinct[string]
	for _, s := range d.shapes {
		for _, name := range s.declared() {
			names.add(name)
		}
	}
	return names.items
}

func hasShape(shapes []*shape, s *shape) bool {
	return slices.ContainsFunc(shapes, func(other *shape) bool { return other.id == s.id })
}

func withShapes(shapes, more []*shape) []*shape {
	if len(shapes) == 0 {
		return more
	}
	for _, s := range more {
		if !hasShape(shapes, s) {
			shapes = append(slices.Clip(shapes), s)
		}
	}
	return shapes
}

func commonShapes(a, b []*shape) []*shape {
	return slices.DeleteFunc(slices.Clone(a), func(s *shape) bool { return !hasShape(b, s) })
}

// A Requirement is a node of a schema.
type Requirement struct {
	Schema *schema.Schema
	Node   value.Value
}

// Requirements returns the nodes that each value of the domain meets, and those
// that none does. Neither applies to undefined.
func (d Domain) Requirements() (met, unmet []Requirement) {
	list := func(shapes []*shape) (all []Requirement) {
		for _, s := range shapes {
			all = append(all, Requirement{s.document.schema, s.node})
		}
		return all
	}
	return list(d.shapes), list(d.unmet)
}

// Accepts is [Domain.Has], and also checks the value against the domain's schemas.
func (d Domain) Accepts(v value.Value) bool {
	if !d.Has(v) || TypeOf(v)&(Undefined|Thrown) != 0 {
		return d.Has(v)
	}
	if d.item != nil && slices.ContainsFunc(value.ItemsAt(v), func(item value.Value) bool { return !d.item.Accepts(item) }) {
		return false
	}
	meets := func(s *shape) bool { return s.document.schema.Accepts(s.node, v) }
	return !slices.ContainsFunc(d.unmet, meets) && !slices.ContainsFunc(d.shapes, func(s *shape) bool { return !meets(s) })
}
