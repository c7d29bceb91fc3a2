package expr

import (
	"reflect"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A builder turns goja's tree into ours.
type builder struct {
	program *Program
	shift   int // from goja's positions to offsets in the source
	yields  bool
	// built holds the node of each expression, from the first function or block on.
	built map[ast.Node]*Node
	// functions holds those that a block declares at its top.
	functions map[string]*Node
}

func (b *builder) statement(s ast.Statement) []*Node {
	if declaration, ok := s.(*ast.FunctionDeclaration); ok {
		n := b.node(declaration.Function)
		b.functions[declaration.Function.Name.Name.String()] = n
		return []*Node{{Kind: Other, Kids: []*Node{n}}}
	}
	lexical, ok := s.(*ast.LexicalDeclaration)
	if !ok || lexical.Token != token.CONST {
		return []*Node{{Kind: Other, Kids: b.inside(reflect.ValueOf(s), nil)}}
	}
	var nodes []*Node
	for _, binding := range lexical.List {
		n := &Node{Kind: Other}
		if name, ok := binding.Target.(*ast.Identifier); ok && binding.Initializer != nil {
			b.declare(name)
			n.Kind, n.Op, n.Kids = Declaration, name.Name.String(), []*Node{b.node(binding.Initializer)}
			switch binding.Initializer.(type) {
			case *ast.ArrowFunctionLiteral, *ast.FunctionLiteral:
				b.functions[n.Op] = n.Kids[0]
			}
		} else {
			n.Kids = b.inside(reflect.ValueOf(binding), nil)
		}
		nodes = append(nodes, n)
	}
	return nodes
}

func (b *builder) node(e ast.Expression) *Node {
	n := b.expression(e)
	if b.built != nil {
		b.built[e] = n
	}
	return n
}

func (b *builder) expression(e ast.Expression) *Node {
	switch e := e.(type) {
	case *ast.RegExpLiteral:
		flags := slices.Sorted(slices.Values([]byte(e.Flags)))
		return b.leaf(e, &Node{Kind: Other, regexp: &value.Regexp{Source: e.Pattern, Flags: string(flags)}})
	case *ast.NullLiteral:
		return b.leaf(e, &Node{Kind: Literal})
	case *ast.BooleanLiteral:
		return b.leaf(e, &Node{Kind: Literal, Value: e.Value})
	case *ast.StringLiteral:
		return b.leaf(e, &Node{Kind: Literal, Value: fromUnistring(e.Value)})
	case *ast.NumberLiteral:
		return b.leaf(e, number(e))
	case *ast.Identifier:
		n := b.leaf(e, &Node{Kind: Name, Op: e.Name.String()})
		b.program.names = append(b.program.names, n)
		b.yields = b.yields || n.Op == "yield"
		return n
	case *ast.DotExpression:
		return b.member(b.node(e.Left), e.Identifier.Name.String(), int(e.Idx1())-b.shift)
	case *ast.BracketExpression:
		left, index, end := b.node(e.Left), b.node(e.Member), int(e.Idx1())-b.shift
		if field, ok := index.Value.(string); ok {
			return b.member(left, field, end)
		}
		return b.over(Index, "", left, index).until(end)
	case *ast.Optional:
		return b.over(Optional, "", b.node(e.Expression))
	case *ast.OptionalChain:
		inner := b.node(e.Expression)
		return &Node{Kind: Chain, Kids: []*Node{inner}, Start: inner.Start, End: inner.End}
	case *ast.CallExpression:
		return b.call(e)
	case *ast.UnaryExpression:
		return b.unary(e)
	case *ast.AssignExpression:
		return b.over(Other, e.Operator.String(), b.target(e.Left), b.node(e.Right))
	case *ast.BinaryExpression:
		return b.over(Binary, e.Operator.String(), b.node(e.Left), b.node(e.Right))
	case *ast.ConditionalExpression:
		return b.over(Conditional, "", b.node(e.Test), b.node(e.Consequent), b.node(e.Alternate))
	case *ast.SpreadElement:
		n := b.over(Spread, "", b.node(e.Expression))
		n.Start = strings.LastIndex(b.program.Source[:min(max(0, n.Start), len(b.program.Source))], "...")
		return n
	case *ast.ObjectLiteral:
		return b.leaf(e, b.object(e))
	case *ast.ArrayLiteral:
		return b.leaf(e, b.array(e))
	case *ast.TemplateLiteral:
		if e.Tag == nil {
			return b.leaf(e, b.template(e))
		}
	case *ast.ArrowFunctionLiteral:
		return b.arrow(e)
	case *ast.FunctionLiteral:
		if e.Name != nil {
			b.declare(e.Name)
		}
		n := b.leaf(e, b.function(e.ParameterList, e.Body, e.DeclarationList, e.Async || e.Generator))
		if e.Name != nil {
			n.function.name = e.Name.Name.String()
		}
		return n
	}
	return b.leaf(e, b.other(e))
}

// other returns a node for any part of goja's tree.
func (b *builder) other(part ast.Node) *Node {
	return &Node{Kind: Other, Kids: b.inside(reflect.ValueOf(part), nil)}
}

func (b *builder) arrow(e *ast.ArrowFunctionLiteral) *Node {
	n := b.leaf(e, b.function(e.ParameterList, e.Body, e.DeclarationList, e.Async))
	if end := n.Start + len(e.Source); n.Start >= 0 && end <= len(b.program.Source) && b.program.Source[n.Start:end] == e.Source {
		n.End = end // which takes in any parentheses around its body
	}
	return n
}

func (b *builder) unary(e *ast.UnaryExpression) (n *Node) {
	switch e.Operator {
	case token.INCREMENT, token.DECREMENT, token.DELETE:
		n = b.over(Other, "", b.target(e.Operand))
	default:
		n = b.over(Unary, e.Operator.String(), b.node(e.Operand))
	}
	if e.Postfix {
		return n.until(int(e.Idx1()) - b.shift)
	}
	n.Start = int(e.Idx0()) - b.shift
	return n
}

// target returns the node for something that is assigned to.
func (b *builder) target(e ast.Expression) *Node {
	n := b.node(e)
	first := n
	for len(first.Kids) > 0 {
		first = first.Kids[0]
	}
	b.program.assigned = append(b.program.assigned, first.Op)
	return n
}

func number(e *ast.NumberLiteral) *Node {
	switch v := e.Value.(type) {
	case int64:
		return &Node{Kind: Literal, Value: float64(v)}
	case float64:
		return &Node{Kind: Literal, Value: v}
	}
	return &Node{Kind: Other, Op: "BigInt"}
}

func (b *builder) member(left *Node, field string, end int) *Node {
	n := b.over(Member, field, left).until(end)
	if base := left.base(); base.Kind == Name || base.Kind == Call {
		base.Path = append(base.Path, field)
	}
	return n
}

func (b *builder) call(e *ast.CallExpression) *Node {
	callee := b.node(e.Callee)
	// A method may read all of its receiver.
	if base := callee.base(); len(base.Path) > 0 {
		base.Path = base.Path[:len(base.Path)-1]
	}
	n := b.over(Call, "", callee).until(int(e.Idx1()) - b.shift)
	for _, argument := range e.ArgumentList {
		n.Kids = append(n.Kids, b.node(argument))
	}
	return n
}

func (b *builder) object(e *ast.ObjectLiteral) *Node {
	n := &Node{Kind: Object}
	for _, property := range e.Value {
		var kid *Node
		switch p := property.(type) {
		case *ast.PropertyShort:
			kid = b.over(Property, p.Name.Name.String(), b.node(&p.Name))
		case *ast.PropertyKeyed:
			if key, ok := p.Key.(*ast.StringLiteral); ok && p.Kind == ast.PropertyKindValue && key.Value != "__proto__" {
				kid = b.over(Property, fromUnistring(key.Value), b.node(p.Value))
				kid.Start = int(key.Idx0()) - b.shift
			}
		}
		if kid == nil {
			if kid = b.node(property); kid.Kind != Spread {
				n.Kind = Other
			}
		}
		n.Kids = append(n.Kids, kid)
	}
	return n
}

func (b *builder) array(e *ast.ArrayLiteral) *Node {
	n := &Node{Kind: Array}
	for _, item := range e.Value {
		if item == nil {
			n.Kind = Other // a hole
			continue
		}
		n.Kids = append(n.Kids, b.node(item))
	}
	return n
}

func (b *builder) template(e *ast.TemplateLiteral) *Node {
	n := &Node{Kind: Template}
	for i, element := range e.Elements {
		n.Kids = append(n.Kids, b.leaf(element, &Node{Kind: Literal, Value: fromUnistring(element.Parsed)}))
		if i < len(e.Expressions) {
			n.Kids = append(n.Kids, b.node(e.Expressions[i]))
		}
	}
	return n
}

func (b *builder) leaf(e ast.Node, n *Node) *Node {
	n.Start, n.End = int(e.Idx0())-b.shift, int(e.Idx1())-b.shift
	return n
}

// over returns a node that spans its kids. Parentheses are not nodes to goja,
// so those around the first and last kid are found in the source.
func (b *builder) over(kind Kind, op string, kids ...*Node) *Node {
	n := &Node{Kind: kind, Op: op, Kids: kids}
	n.Start, _ = b.program.Parenthesized(kids[0])
	_, n.End = b.program.Parenthesized(kids[len(kids)-1])
	return n
}

func (n *Node) until(end int) *Node {
	n.End = end
	return n
}

// Parenthesized returns a node's span with the parentheses around it. For the
// only argument of a call, those include the call's own.
func (p *Program) Parenthesized(n *Node) (start, end int) {
	const space = " \t\r\n"
	start, end = n.Start, n.End
	for start >= 0 && start <= end && end <= len(p.Source) {
		before, after := strings.TrimRight(p.Source[:start], space), strings.TrimLeft(p.Source[end:], space)
		if !strings.HasSuffix(before, "(") || !strings.HasPrefix(after, ")") {
			break
		}
		start, end = len(before)-1, len(p.Source)-len(after)+1
	}
	return start, end
}
