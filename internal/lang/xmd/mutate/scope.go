package mutate

import (
	"slices"

	"github.com/rehearse/rehearse/internal/data/expr"
	"github.com/rehearse/rehearse/internal/data/schema"
	"github.com/rehearse/rehearse/internal/data/value"
	"github.com/rehearse/rehearse/internal/lang/xmd/static"
	"github.com/rehearse/rehearse/internal/lang/xmd/syntax"
	"github.com/rehearse/rehearse/internal/workflow"
)

// A scope holds the names that are sure to be bound at some place, oldest first.
type scope struct{ names []member }

func newScope(props *schema.Schema) *scope {
	return &scope{[]member{{"props", typeOfSchema(props)}}}
}

func (s *scope) nested() *scope { return &scope{slices.Clone(s.names)} }

func (s *scope) bind(name string, t *valueType) {
	if name != "" {
		s.names = append(slices.DeleteFunc(s.names, func(m member) bool { return m.name == name }), member{name, t})
	}
}

// join binds what two branches both do.
func (s *scope) join(a, b *scope) {
	s.names = nil
	for _, m := range a.names {
		if other, ok := find(b.names, m.name); ok {
			s.names = append(s.names, member{m.name, either(m.valueType, other)})
		}
	}
}

// A reference is an expression, and its type.
type reference struct {
	source string
	*valueType
}

// references lists the names in scope and their fields, the latest first. Texts
// that the document spells out are left out, since those are mostly schemas.
func (s *scope) references() (all []reference) {
	for _, m := range slices.Backward(s.names) {
		if m.valueType == nil || m.isConstant {
			continue
		}
		all = append(all, reference{m.name, m.valueType})
		for _, f := range m.fields {
			if !f.optional() && syntax.IsIdentifier(f.name) {
				all = append(all, reference{m.name + "." + f.name, f.valueType})
			}
		}
	}
	return all
}

func (m *mutator) typeOfAttr(a *syntax.Attr, in *scope) *valueType {
	if a == nil {
		return nil
	}
	if a.Form != syntax.Expression {
		return m.defined(typeOfConstant(a.Literal), a.Span)
	}
	if s := m.script(a, place{}); s != nil {
		return m.defined(in.typeOf(s.Root), a.Span)
	}
	return nil
}

func (m *mutator) typeOfLet(e *syntax.Element, in *scope) *valueType {
	if a := e.Attr("value"); a != nil {
		return m.typeOfAttr(a, in)
	}
	text, ok := static.ConstantText(e)
	if !ok {
		return textType()
	}
	return m.defined(typeOfConstant(text), e.Span)
}

// defined notes where a constant is spelled out, unless that is known.
func (m *mutator) defined(t *valueType, span syntax.Span) *valueType {
	if t != nil && t.isConstant && t.lines == (workflow.Lines{}) {
		t.lines = workflow.Lines{First: m.doc.File.Pos(span.Start).Line, Last: m.doc.File.Pos(span.End).Line}
	}
	return t
}

// typeOf returns the type of an expression, or nil if it cannot tell.
func (s *scope) typeOf(n *expr.Node) *valueType {
	switch n.Kind {
	case expr.Literal:
		return typeOfConstant(n.Value)
	case expr.Name:
		t, _ := find(s.names, n.Op)
		return t
	case expr.Member:
		return s.typeOf(n.Kids[0]).field(n.Op)
	case expr.Template:
		if len(n.Kids) == 1 {
			return s.typeOf(n.Kids[0])
		}
		return textType()
	case expr.Object:
		return s.typeOfObject(n)
	case expr.Array:
		return s.typeOfArray(n)
	case expr.Conditional:
		return either(s.typeOf(n.Kids[1]), s.typeOf(n.Kids[2]))
	case expr.Unary, expr.Binary:
		return s.typeOfOperation(n)
	}
	return nil
}

func (s *scope) typeOfOperation(n *expr.Node) *valueType {
	switch first, last := s.typeOf(n.Kids[0]), s.typeOf(n.Kids[len(n.Kids)-1]); {
	case n.Op == "!", opposites[n.Op] != "":
		return &valueType{kind: "boolean"}
	case n.Op == "+" && (first.signature() == "string" || last.signature() == "string"):
		return textType()
	case first.isInteger() && last.isInteger() && (n.Op == "+" || n.Op == "-" || n.Op == "*"):
		return &valueType{kind: "integer"}
	case n.IsLogical():
		return either(first, last)
	}
	return nil
}

func (s *scope) typeOfObject(n *expr.Node) *valueType {
	t, constant := objectOf(), value.NewObject(len(n.Kids))
	for _, property := range n.Kids {
		if property.Kind != expr.Property {
			return nil
		}
		field := s.typeOf(property.Kids[0])
		if t.fields = append(t.fields, member{property.Op, field}); field != nil && field.isConstant {
			constant.Set(property.Op, field.constant)
		}
	}
	t.constant, t.isConstant = constant, constant.Len() == len(n.Kids)
	return t
}

func (s *scope) typeOfArray(n *expr.Node) *valueType {
	constant := value.NewArray()
	for _, kid := range n.Kids {
		item := s.typeOf(kid)
		if item == nil || !item.isConstant {
			return nil
		}
		constant.Items = append(constant.Items, item.constant)
	}
	return typeOfConstant(constant)
}
