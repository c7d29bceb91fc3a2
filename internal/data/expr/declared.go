package expr

import (
	"reflect"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/unistring"
)

// inside appends the expressions within any part of goja's tree, and notes the
// names that it declares. goja has no walker, hence the reflection.
func (b *builder) inside(v reflect.Value, found []*Node) []*Node {
	switch v.Kind() {
	case reflect.Slice:
		for i := range v.Len() {
			found = b.part(v.Index(i), found)
		}
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() {
			if v.Kind() == reflect.Pointer {
				b.noteDeclarations(v.Interface())
			}
			found = b.inside(v.Elem(), found)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			// A DeclarationList repeats what the body holds, and a label is no use of a name.
			if name := v.Type().Field(i).Name; name != "DeclarationList" && name != "Label" {
				found = b.part(v.Field(i), found)
			}
		}
	}
	return found
}

func (b *builder) part(v reflect.Value, found []*Node) []*Node {
	if !v.CanInterface() || (v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface) && v.IsNil() {
		return found
	}
	switch e := v.Interface().(type) {
	case *ast.PropertyShort:
		found = append(found, b.node(&e.Name))
	case ast.Expression:
		return append(found, b.node(e))
	}
	return b.inside(v, found)
}

func (b *builder) noteDeclarations(node any) {
	switch n := node.(type) {
	case *ast.Binding:
		b.declare(n.Target)
	case *ast.ForDeclaration:
		b.declare(n.Target)
	case *ast.CatchStatement:
		b.declare(n.Parameter)
	case *ast.ParameterList:
		b.declare(n.Rest)
	case *ast.ClassLiteral:
		if n.Name != nil {
			b.declare(n.Name)
		}
	}
}

func (b *builder) declare(target ast.Node) {
	for _, name := range patternNames(target, nil) {
		if b.program.declared == nil {
			b.program.declared = map[string]bool{}
		}
		b.program.declared[name] = true
	}
}

// patternNames appends the names that a binding pattern declares.
func patternNames(target ast.Node, names []string) []string {
	switch t := target.(type) {
	case *ast.Identifier:
		return append(names, t.Name.String())
	case *ast.PropertyShort:
		return append(names, t.Name.Name.String())
	case *ast.PropertyKeyed:
		return patternNames(t.Value, names)
	case *ast.AssignExpression:
		return patternNames(t.Left, names)
	case *ast.ObjectPattern:
		for _, property := range t.Properties {
			names = patternNames(property, names)
		}
		return patternNames(t.Rest, names)
	case *ast.ArrayPattern:
		for _, element := range t.Elements {
			names = patternNames(element, names)
		}
		return patternNames(t.Rest, names)
	}
	return names
}

// declarations returns the names that a top-level statement declares.
func declarations(statement ast.Statement) (names []string) {
	var bindings []*ast.Binding
	switch s := statement.(type) {
	case *ast.LexicalDeclaration:
		bindings = s.List
	case *ast.VariableStatement:
		bindings = s.List
	case *ast.FunctionDeclaration:
		return patternNames(s.Function.Name, nil)
	case *ast.ClassDeclaration:
		return patternNames(s.Class.Name, nil)
	}
	for _, binding := range bindings {
		names = patternNames(binding.Target, names)
	}
	return names
}

// exportFunction is how a block hands over a declaration. No source can spell it.
const exportFunction = "export name"

func exportCall(name string) ast.Statement {
	id := unistring.NewFromString(name)
	return &ast.ExpressionStatement{Expression: &ast.CallExpression{
		Callee:          &ast.Identifier{Name: exportFunction, Idx: 1},
		ArgumentList:    []ast.Expression{&ast.StringLiteral{Value: id, Idx: 1}, &ast.Identifier{Name: id, Idx: 1}},
		LeftParenthesis: 1, RightParenthesis: 1,
	}}
}
