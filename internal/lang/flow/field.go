package flow

import (
	"math"
	"slices"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/value"
)

// propsName is the binding that holds a run's props.
const propsName = "props"

// The fields that steps have whatever they declare.
const (
	textField     = "text"
	exitCodeField = "exitCode"
	passedField   = "passed"
	outputField   = "output"
	decisionField = "decision"
)

// A Field is something that rules and texts can read.
type Field struct {
	Name string   // such as implement.risk
	Step *Step    // nil for a prop
	Path []string // the keys that lead to it in the step's value
	Type Type
	// Values lists all that the field can hold, where its schema says so.
	Values []value.Value
	Item   *Field // of a list, the type of its elements
	// Optional marks a field that can be absent after its step has finished.
	Optional bool
}

// A Type decides which operators and values suit a field.
type Type string

// The types of field.
const (
	String  Type = "string"
	Enum    Type = "enum" // one of several fixed values that are not all numbers
	Number  Type = "number"
	Integer Type = "integer"
	Boolean Type = "boolean"
	List    Type = "list"
	Object  Type = "object"
	Mixed   Type = "mixed" // its schema gives no single type
)

// operators returns those that suit the type.
func (t Type) operators() []Op {
	switch t {
	case String:
		return []Op{Eq, Ne, In, Contains, Present, Absent}
	case Number, Integer:
		return []Op{Eq, Ne, Lt, Le, Gt, Ge, In, Present, Absent}
	case Boolean, Enum, Mixed:
		return []Op{Eq, Ne, In, Present, Absent}
	case List:
		return []Op{Contains, Present, Absent}
	}
	return []Op{Present, Absent}
}

// binding returns the name under which a run holds the field.
func (f *Field) binding() string {
	if f.Step == nil {
		return propsName
	}
	return f.Step.Name
}

// holds reports whether the field can ever equal v.
func (f *Field) holds(v value.Value) bool {
	if f.Values != nil {
		return value.Contains(f.Values, v)
	}
	switch v := v.(type) {
	case string:
		return f.Type == String || f.Type == Mixed
	case bool:
		return f.Type == Boolean || f.Type == Mixed
	case float64:
		return f.Type == Number || f.Type == Mixed || f.Type == Integer && v == math.Trunc(v)
	}
	return false
}

// declareFields gives a step the fields of its kind and of its report.
func (s *Step) declareFields() {
	field := func(name string, t Type) *Field {
		return &Field{Name: s.Name + "." + name, Step: s, Path: []string{name}, Type: t}
	}
	switch s.Kind {
	case Agent:
		s.Fields = []*Field{field(textField, String)}
		if s.Report != nil {
			s.Fields = append(s.Fields, (&Field{Name: s.Name, Step: s}).members(s.Report.Value())...)
		}
	case Check:
		s.Fields = []*Field{field(exitCodeField, Integer), field(passedField, Boolean), field(outputField, String)}
	case Gate:
		decision := field(decisionField, Enum)
		for _, r := range s.Decisions {
			decision.Values = append(decision.Values, r.Label)
		}
		s.Fields = []*Field{decision}
	}
}

// members returns the fields that an object's schema declares, at any depth.
func (f *Field) members(node value.Value) []*Field {
	var fields []*Field
	for name, sub := range value.SchemaProperties(node).All() {
		member := typed(sub)
		member.Name, member.Step, member.Path = f.Name+"."+name, f.Step, append(slices.Clip(f.Path), name)
		member.Optional = member.Optional || f.Optional || !value.SchemaRequires(node, name)
		fields = append(append(fields, member), member.members(sub)...)
	}
	return fields
}

// typed returns a field with the type that a schema gives. Null counts as
// absence, so it makes a field optional and is no type of its own.
func typed(node value.Value) *Field {
	f := &Field{Type: Mixed}
	values := value.ItemsAt(node, "enum")
	if constant := value.At(node, "const"); constant != nil {
		values = []value.Value{constant}
	}
	types := value.ItemsAt(node, "type")
	if name, ok := value.At(node, "type").(string); ok {
		types = []value.Value{name}
	}
	f.Optional = slices.Contains(values, nil) || slices.Contains(types, "null")
	types = without(types, "null")
	switch f.Values = without(values, nil); {
	case f.Values != nil && !slices.ContainsFunc(f.Values, func(v value.Value) bool { return value.TypeOf(v) != "number" }):
		f.Type = Number
	case f.Values != nil:
		f.Type = Enum
	case len(types) == 1 && types[0] == "array":
		f.Type, f.Item = List, typed(value.At(node, "items"))
	case len(types) == 1:
		f.Type = Type(value.String(types[0]))
	}
	return f
}

func without(values []value.Value, unwanted value.Value) []value.Value {
	return lists.Filter(values, func(v value.Value) bool { return v != unwanted })
}

// Upstream returns the fields that a step may read: the props, and those of
// every step from which a route leads to it.
func (g *Graph) Upstream(s *Step) []*Field {
	fields := slices.Clone(g.propFields)
	for _, from := range g.Steps {
		if from != s && g.order.leads(from, s) {
			fields = append(fields, from.Fields...)
		}
	}
	return fields
}
