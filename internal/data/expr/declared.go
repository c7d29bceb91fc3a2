package expr

import (
	"iter"
	"reflect"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/unistring"
)

// parts yields what lies directly inside any part of goja's tree, which has no walker.
func parts(v reflect.Value) iter.Seq[reflect.Value] {
	return func(yield func(reflect.Value) bool) {
		switch v.Kind() {
		case reflect.Slice:
			for i := 0; i < v.Len() && yield(v.Index(i)); i++ {
			}
		case reflect.Pointer, reflect.Interface:
			if !v.IsNil() {
				yield(v.Elem())
			}
		case reflect.Struct:
			for i := range v.NumField() {
				// A DeclarationList repeats what the body holds, and a label is no use of a name.
				if field := v.Type().Field(i); field.IsExported() && field.Name != "DeclarationList" && field.Name != "Label" && !yield(v.Field(i)) {
					return
				}
			}
		}
	}
}

// inside appends the expressions within any part of goja's tree, and notes the
// names that it declares.
func (b *builder) inside(v reflect.Value, found []*Node) []*Node {
	kind := v.Kind()
	if kind == reflect.Pointer && !v.IsNil() {
		b.noteDeclarations(v.Interface())
	}
	for part := range parts(v) {
		if kind == reflect.Pointer || kind == reflect.Interface {
			found = b.inside(part, found)
		} else {
			found = b.part(part, found)
		}
	}
	return found
}

func (b *builder) part(v reflect.Value, found []*Node) []*Node {
	if (v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface) && v.IsNil() {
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
	eachTarget(target, func(name *ast.Identifier) { names = append(names, name.Name.String()) })
	return names
}

// eachTarget visits the names to which a pattern gives a value.
func eachTarget(target ast.Node, visit func(*ast.Identifier)) {
	switch t := target.(type) {
	case *ast.Identifier:
		visit(t)
	case *ast.PropertyShort:
		visit(&t.Name)
	case *ast.PropertyKeyed:
		eachTarget(t.Value, visit)
	case *ast.AssignExpression:
		eachTarget(t.Left, visit)
	case *ast.ObjectPattern:
		for _, property := range t.Properties {
			eachTarget(property, visit)
		}
		eachTarget(t.Rest, visit)
	case *ast.ArrayPattern:
		for _, element := range t.Elements {
			eachTarget(element, visit)
		}
		eachTarget(t.Rest, visit)
	}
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
	return &ast.ExpressionStatement{Expression: checkCall(exportFunction, &ast.StringLiteral{Value: id, Idx: 1}, &ast.Identifier{Name: id, Idx: 1})}
}
