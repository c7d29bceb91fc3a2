package expr

import (
	"slices"

	"github.com/dop251/goja/ast"
)

// A function is a function literal.
type function struct {
	name   string // by which it can call itself
	params []pattern
	body   *statements // nil if the walk cannot call it
	result *Node       // if its body only returns that
}

// A pattern takes a value apart: it is a name, or the fields of an object.
type pattern struct {
	name   string
	keys   []string
	fields []pattern
}

// statements are those of one scope.
type statements struct {
	names     []string // that they declare
	functions []*Node  // that they declare
	list      []statement
}

// A statement is one of those that the walk follows, or else of no kind.
type statement struct {
	kind            statementKind
	value           *Node
	target          pattern
	then, otherwise *statements
}

type statementKind uint8

const (
	otherStatement statementKind = iota
	declares                     // target as value
	exports                      // target, a function that was declared on entry
	evaluates                    // value
	returns                      // value, if any
	throws                       // value
	branches                     // on value, to then or otherwise
	nests                        // then
	tries                        // then, and otherwise if that throws
)

func (f *function) takes(name string) bool {
	return slices.ContainsFunc(f.params, func(p pattern) bool { return p.name == name })
}

func (b *builder) function(parameters *ast.ParameterList, code ast.Node, vars []*ast.VariableDeclaration, suspends bool) *Node {
	if b.built == nil {
		b.built = map[ast.Node]*Node{}
	}
	f := &function{}
	n := &Node{Kind: Other, Kids: slices.Concat(b.other(parameters).Kids, b.other(code).Kids), function: f}
	if suspends || parameters.Rest != nil {
		return n
	}
	for _, parameter := range parameters.List {
		target, ok := patternOf(parameter.Target)
		if !ok || parameter.Initializer != nil {
			return n
		}
		f.params = append(f.params, target)
	}
	switch code := code.(type) {
	case *ast.BlockStatement:
		f.body = b.statements(code.List...).hoisting(vars)
	case *ast.ExpressionBody:
		f.body = &statements{list: []statement{{kind: returns, value: b.built[code.Expression]}}}
	}
	if f.body != nil && len(f.body.list) == 1 && f.body.list[0].kind == returns {
		f.result = f.body.list[0].value
	}
	return n
}

func patternOf(target ast.Expression) (p pattern, ok bool) {
	switch target := target.(type) {
	case *ast.Identifier:
		return pattern{name: target.Name.String()}, true
	case *ast.ObjectPattern:
		for _, property := range target.Properties {
			key, field, ok := "", pattern{}, false
			switch property := property.(type) {
			case *ast.PropertyShort:
				key = property.Name.Name.String()
				field, ok = pattern{name: key}, property.Initializer == nil
			case *ast.PropertyKeyed:
				if literal, plain := property.Key.(*ast.StringLiteral); plain {
					key = fromUnistring(literal.Value)
					field, ok = patternOf(property.Value)
				}
			}
			if !ok {
				return p, false
			}
			p.keys, p.fields = append(p.keys, key), append(p.fields, field)
		}
		return p, target.Rest == nil && len(p.keys) > 0
	}
	return p, false
}

// statements outlines a list whose expressions have been built.
func (b *builder) statements(list ...ast.Statement) *statements {
	s := &statements{}
	for _, next := range list {
		s.names = append(s.names, declarations(next)...)
		switch next := next.(type) {
		case nil, *ast.EmptyStatement:
		case *ast.FunctionDeclaration:
			n := b.built[next.Function]
			s.functions, s.list = append(s.functions, n), append(s.list, statement{kind: exports, target: pattern{name: n.function.name}})
		case *ast.LexicalDeclaration: // a let is a constant until the walk gives up at an assignment
			for _, binding := range next.List {
				if target, ok := patternOf(binding.Target); ok && binding.Initializer != nil {
					s.list = append(s.list, statement{kind: declares, target: target, value: b.built[binding.Initializer]})
				} else {
					s.list = append(s.list, statement{})
				}
			}
		default:
			s.list = append(s.list, b.outline(next))
		}
	}
	return s
}

// hoisting adds the names of vars, which hide others wherever they are declared.
func (s *statements) hoisting(vars []*ast.VariableDeclaration) *statements {
	for _, declaration := range vars {
		for _, binding := range declaration.List {
			s.names = patternNames(binding.Target, s.names)
		}
	}
	return s
}

func (b *builder) outline(s ast.Statement) statement {
	switch s := s.(type) {
	case *ast.ExpressionStatement:
		return statement{kind: evaluates, value: b.built[s.Expression]}
	case *ast.ReturnStatement:
		return statement{kind: returns, value: b.built[s.Argument]}
	case *ast.ThrowStatement:
		return statement{kind: throws, value: b.built[s.Argument]}
	case *ast.IfStatement:
		return statement{kind: branches, value: b.built[s.Test], then: b.statements(s.Consequent), otherwise: b.statements(s.Alternate)}
	case *ast.BlockStatement:
		return statement{kind: nests, then: b.statements(s.List...)}
	case *ast.TryStatement:
		if s.Catch == nil || s.Finally != nil {
			break
		}
		if _, named := s.Catch.Parameter.(*ast.Identifier); named || s.Catch.Parameter == nil {
			handler := b.statements(s.Catch.Body.List...)
			handler.names = patternNames(s.Catch.Parameter, handler.names) // never set, so the walk gives up if it is read
			return statement{kind: tries, then: b.statements(s.Body.List...), otherwise: handler}
		}
	}
	return statement{}
}
