package sym

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
)

// Fits decides whether a value meets a schema. If it does, the schema narrows it
// from then on. If it does not, its fields stay unknown.
func (p *Path) Fits(s *schema.Schema, v Value, at source.Pos) bool {
	if v.IsKnown() {
		return len(s.Validate(v.known)) == 0
	}
	root := p.shapeOf(s)
	if p.entails(p.subject(v), root, 0) {
		return true
	}
	fits := p.Apply(root.fitsOp(), v)
	if expectationOf(v) != Anything && len(p.Domain(v).shapes) == 0 {
		p.prefer(fits, OfType(True))
	}
	return p.Decide(fits, at)
}

// Meeting returns a domain with every value that meets a schema.
func (p *Path) Meeting(s *schema.Schema) Domain { return p.shapeOf(s).values() }

// Completed returns a domain with every value that [schema.Schema.Complete] gives without
// an issue. Those need not meet the schema.
func (p *Path) Completed(s *schema.Schema) Domain {
	if s.HasDefaults() && checksBeforeFilling(s.Value()) {
		return OfType(p.Meeting(s).Types)
	}
	return p.Meeting(s)
}

// FieldOf returns what JSON that meets a schema can have at a path of fields.
func FieldOf(s *schema.Schema, fields []string) Domain {
	d := newDocument(s).shape(s.Value()).values().Only(JSON)
	d.Data = true
	for _, name := range fields {
		d = d.field(name)
	}
	return d
}

func (s *shape) fitsOp() *Op {
	if s.test != nil {
		return s.test
	}
	contract := s.document.schema
	s.test = Func("fits "+contract.JSON(), "a check against a schema", Boolean, func(v value.Value) value.Value { return len(contract.Validate(v)) == 0 })
	s.test.Exact = true
	s.test.Back = func(p *Path, args []Value, result Domain) bool {
		d := OfType(AnyValue)
		switch result.Types {
		case True:
			d = s.values().Join(OfType(Undefined)) // of which a shape says nothing
		case False:
			d.unmet = []*shape{s}
		}
		if !p.Assume(args[0], d) {
			return false
		}
		now := p.Domain(args[0])
		return !slices.ContainsFunc(now.unmet, func(unmet *shape) bool { return p.entails(subject{domain: now}, unmet, 0) })
	}
	return s.test
}

// IssueLists returns a domain with every list of at least one issue.
func (p *Path) IssueLists() Domain {
	d := p.Meeting(issuesSchema)
	d.Data = true
	return d
}

var issuesSchema = func() *schema.Schema {
	described, _ := value.Parse(`{"type": "array", "minItems": 1, "items": {"type": "object",
		"required": ["instancePath", "schemaPath", "keyword", "params", "message"],
		"properties": {"instancePath": {"type": "string"}, "schemaPath": {"type": "string"}, "keyword": {"type": "string"},
			"params": {"type": "object"}, "message": {"type": "string"}}}}`)
	s, _ := schema.Compile(described)
	return s
}()

// Get is [Field] for a run that goes on to use the field. Where the value meets
// one of several schemas for objects, it first decides which, so that what is
// learnt of one field tells about the others.
func (p *Path) Get(v Value, name string, at source.Pos) Value {
	if kind := v.Kind(); v.IsKnown() || kind == RecordKind || kind == ListKind || kind == ConcatKind {
		return Field(v, name)
	}
	if original, ok := p.original(v, name); ok {
		return p.copyWhole(p.Get(original, name, at))
	}
	if d := p.Domain(v); d.Types&Object != 0 && d.Types&Undefined == 0 {
		for _, s := range d.shapes {
			for _, branches := range s.unions() {
				if !slices.ContainsFunc(branches, func(branch *shape) bool { return hasShape(d.shapes, branch) }) {
					p.fork(len(branches), func(arm int) bool { return p.Assume(v, branches[arm].values()) }, Fact{At: at})
				}
			}
		}
	}
	return Field(v, name)
}

// FillDefaults returns a value with a schema's defaults filled in, as
// [schema.Schema.FillDefaults] does.
func (p *Path) FillDefaults(s *schema.Schema, v Value, at source.Pos) Value {
	if !s.HasDefaults() {
		return v
	}
	if filled, ok := p.fill(s.Value(), v, at); ok {
		return filled
	}
	op := Func("defaults "+s.JSON(), "a value whose defaults are filled in", AnyValue, s.FillDefaults)
	op.Bound = func(p *Path, args []Value) Domain {
		d := OfType(p.Types(args[0]))
		d.Data = p.surelyData(args[0])
		return d
	}
	return p.Apply(op, v)
}

// fill handles the defaults of plain properties, and returns false for any other.
func (p *Path) fill(node value.Value, v Value, at source.Pos) (Value, bool) {
	if !mayFill(node) || p.Types(v).Within(Primitive) {
		return v, true
	}
	keys, values, ok := v.Fields()
	if !ok || mayFill(value.ObjectAt(node).Without("properties")) || checksApart(node) {
		return v, false
	}
	keys, values = slices.Clone(keys), slices.Clone(values)
	for name, property := range value.SchemaProperties(node).All() {
		field := Field(v, name)
		fallback, hasDefault := value.ObjectAt(property).Get("default")
		if value.Inherited(name) {
			return v, false
		}
		filling := hasDefault && p.Is(field, Undefined, at)
		if filling {
			field = Of(value.Clone(fallback))
		}
		if field, ok = p.fill(property, field, at); !ok {
			return v, false
		}
		if filling || slices.Contains(keys, name) {
			keys, values = append(keys, name), append(values, field)
		}
	}
	return Record(keys, values), true
}

// mayFill reports whether a default may stand anywhere below a node.
func mayFill(node value.Value) bool {
	below := value.JSON(value.ObjectAt(node).Without("default"))
	return strings.Contains(below, `"default"`) || strings.Contains(below, `"$ref"`)
}

// checksBeforeFilling reports whether some part of a schema may check a value in which a
// default is filled in later.
func checksBeforeFilling(node value.Value) bool {
	if !mayFill(node) && TypeOf(node) != Array {
		return false
	}
	for _, inner := range value.ObjectAt(node).All() {
		if checksBeforeFilling(inner) {
			return true
		}
	}
	return checksApart(node) || slices.ContainsFunc(value.ItemsAt(node), checksBeforeFilling)
}

// checksApart reports whether a node has a keyword that looks at the fields or the items
// of a value, besides the one that describes them.
func checksApart(node value.Value) bool {
	has := func(keyword string) bool {
		_, ok := value.ObjectAt(node).Get(keyword)
		return ok
	}
	others := strings.Fields("allOf anyOf oneOf not if enum const dependencies patternProperties contains uniqueItems")
	return slices.ContainsFunc(others, has) || has("$ref") && (has("properties") || has("items"))
}
