package mutate

import (
	"math"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A valueType is what can be told of a value without a run; nil if nothing can.
// Each value has its own, so two names with the same one are aliases.
type valueType struct {
	kind    string // as JSON Schema names it
	choices []value.Value
	fields  []member
	items   *valueType
	// mayBeAbsent marks a field that its schema does not require.
	mayBeAbsent bool

	isConstant bool
	constant   value.Value
	lines      workflow.Lines // on which the constant is spelled out
}

// A member is a field or a binding.
type member struct {
	name string
	*valueType
}

func find(members []member, name string) (*valueType, bool) {
	if i := slices.IndexFunc(members, func(m member) bool { return m.name == name }); i >= 0 {
		return members[i].valueType, true
	}
	return nil, false
}

func textType() *valueType                 { return &valueType{kind: "string"} }
func listOf(item *valueType) *valueType    { return &valueType{kind: "array", items: item} }
func objectOf(fields ...member) *valueType { return &valueType{kind: "object", fields: fields} }

func commandType() *valueType {
	return objectOf(member{"exitCode", &valueType{kind: "integer"}}, member{"stdout", textType()}, member{"stderr", textType()})
}

func (t *valueType) optional() bool  { return t == nil || t.mayBeAbsent }
func (t *valueType) isInteger() bool { return t != nil && t.kind == "integer" }

func (t *valueType) item() *valueType {
	if t == nil {
		return nil
	}
	return t.items
}

func (t *valueType) field(name string) *valueType {
	if t == nil {
		return nil
	}
	if name == "length" && (t.kind == "array" || t.kind == "string") {
		return &valueType{kind: "integer"}
	}
	field, _ := find(t.fields, name)
	return field
}

// sameValue reports whether two types are sure to be of one value.
func (t *valueType) sameValue(other *valueType) bool {
	return t != nil && other != nil && (t == other || t.isConstant && other.isConstant && value.Equal(t.constant, other.constant))
}

// signature is the same for types whose values can stand in for one another. It
// is empty where too little is known.
func (t *valueType) signature() string {
	switch {
	case t == nil:
		return ""
	case len(t.choices) > 0:
		return value.JSON(value.NewArray(t.choices...))
	case t.kind == "array" && t.items.signature() != "":
		return t.items.signature() + "[]"
	case t.kind == "object" && len(t.fields) > 0:
		fields := lists.Map(t.fields, func(f member) string { return f.name + ":" + f.signature() })
		slices.Sort(fields)
		return "{" + strings.Join(fields, ",") + "}"
	case t.kind == "array", t.kind == "object":
		return ""
	}
	return t.kind
}

// either returns the type of a value that is one of two.
func either(a, b *valueType) *valueType {
	switch {
	case a == b:
		return a
	case a == nil || b == nil || a.kind != b.kind:
		return nil
	}
	t := &valueType{kind: a.kind, items: either(a.items, b.items), mayBeAbsent: a.mayBeAbsent || b.mayBeAbsent}
	if a.signature() == b.signature() {
		t.choices = a.choices
	}
	for _, f := range a.fields {
		if other, ok := find(b.fields, f.name); ok {
			t.fields = append(t.fields, member{f.name, either(f.valueType, other)})
		}
	}
	return t
}

func typeOfConstant(v value.Value) *valueType {
	t := &valueType{kind: value.TypeOf(v), isConstant: true, constant: v}
	switch v := v.(type) {
	case nil:
		t.kind = "null"
	case float64:
		if v == math.Trunc(v) {
			t.kind = "integer"
		}
	case *value.Array:
		if t.kind = "array"; len(v.Items) > 0 {
			t.items = either(typeOfConstant(v.Items[0]), typeOfConstant(v.Items[len(v.Items)-1]))
		}
	case *value.Object:
		for name, field := range v.All() {
			t.fields = append(t.fields, member{name, typeOfConstant(field)})
		}
	}
	return t
}

func typeOfSchema(s *schema.Schema) *valueType { return typeOfPart(s, s.Value(), 0) }

func typeOfPart(s *schema.Schema, part value.Value, depth int) *valueType {
	const maxDepth = 4 // a schema may refer to itself
	keywords, ok := s.Resolve(part).(*value.Object)
	if !ok || depth > maxDepth {
		return nil
	}
	t := &valueType{kind: value.As[string](keywords, "type"), choices: value.ItemsAt(keywords, "enum")}
	t.items = typeOfPart(s, value.At(keywords, "items"), depth+1)
	for name, property := range value.SchemaProperties(keywords).All() {
		field := typeOfPart(s, property, depth+1)
		if field != nil {
			_, hasDefault := value.ObjectAt(property).Get("default")
			field.mayBeAbsent = !hasDefault && !value.SchemaRequires(keywords, name)
		}
		t.fields = append(t.fields, member{name, field})
	}
	return t
}
