package expr

import (
	"cmp"
	"math"
	"math/big"
	"reflect"
	"slices"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"
)

// Operators and syntax cannot be given a guard as a built-in can. So before goja
// compiles a tree, calls of these checks are written into it. No source can spell them.
const (
	checkText     = "check text"     // of a sum: goja adds strings without building them, so any size is quick to ask for
	checkTemplate = "check template" // joins the pieces of one
	checkSpread   = "check spread"
	checkExponent = "check exponent" // or shift
	checkFlags    = "check flags"    // of RegExp
	checkDepth    = "check depth"    // on entering a function, since no catch sees goja's own overflow
	checkPower    = "check power"    // works it out
	checkCaught   = "check caught"   // gives an error V8's words
)

// globalCheck starts the name under which a check is a global.
const globalCheck = "global "

func (js *bridge) defineCheck(name string, check method) {
	js.define(js.vm.GlobalObject(), globalCheck+name, check)
}

func (js *bridge) addChecks() {
	add := func(name string, check func(goja.Value)) {
		js.defineCheck(name, func(call goja.FunctionCall) goja.Value {
			check(call.Argument(0))
			return call.Argument(0)
		})
	}
	add(checkText, func(v goja.Value) { js.checked(v) })
	add(checkSpread, func(v goja.Value) { js.within(lengthOf(v), maxItems) })
	add(checkCaught, reword)
	add(checkExponent, func(v goja.Value) {
		if goja.IsBigInt(v) {
			n, _ := v.Export().(*big.Int)
			bits, _ := new(big.Int).Abs(n).Float64()
			js.within(bits, maxText)
		}
	})
	add(checkFlags, func(v goja.Value) {
		if refusal := missingFlag(v.String()); refusal != nil {
			panic(refusal)
		}
	})
	js.defineCheck(checkTemplate, func(call goja.FunctionCall) goja.Value {
		js.within(totalLength(goja.FunctionCall{Arguments: call.Arguments}), maxText)
		var text goja.StringBuilder
		for _, piece := range call.Arguments {
			text.WriteString(textOf(piece))
		}
		return text.String()
	})
	js.defineCheck(checkDepth, js.checkDepth)
	js.defineCheck(checkPower, func(call goja.FunctionCall) goja.Value {
		return js.power(call, func(call goja.FunctionCall) goja.Value { return js.call(rawPower(), call.Arguments...) })
	})
}

// checkDepth throws as Node does when calls go too deep. Counting them is slow, so it
// looks only now and then, until they are.
func (js *bridge) checkDepth(goja.FunctionCall) goja.Value {
	const interval = 128
	if js.entered++; js.entered >= interval {
		if js.calls = js.vm.CaptureCallStack(0, slices.Grow(js.calls[:0], 1)); len(js.calls) > maxCallDepth {
			js.throw("RangeError", stackExceeded)
		}
		js.entered = 0
	}
	return nil
}

var rawPower = ownScript(`(x, y) => x ** y`)

// power rounds a whole power correctly, as V8 does. Go's is out in its last digits.
func (js *bridge) power(call goja.FunctionCall, otherwise method) goja.Value {
	const precision, largest = 256, 1 << 20
	if base, exponent := call.Argument(0), call.Argument(1); goja.IsNumber(base) && goja.IsNumber(exponent) {
		x, y := base.ToFloat(), exponent.ToFloat()
		if rough := math.Pow(x, y); y == math.Trunc(y) && math.Abs(y) > 2 && math.Abs(y) < largest && rough != 0 && !math.IsInf(rough, 0) && !math.IsNaN(rough) {
			result, square := big.NewFloat(1).SetPrec(precision), big.NewFloat(x).SetPrec(precision)
			for n := int(math.Abs(y)); n > 0; n, square = n/2, square.Mul(square, square) {
				if n%2 == 1 {
					result.Mul(result, square)
				}
			}
			if y < 0 {
				result.Quo(big.NewFloat(1), result)
			}
			rounded, _ := result.Float64()
			return js.vm.ToValue(rounded)
		}
	}
	return otherwise(call)
}

// checked returns a result, unless it is too long a string.
func (js *bridge) checked(v goja.Value) goja.Value {
	if text, ok := v.(goja.String); ok {
		js.within(float64(text.Length()), maxText)
	}
	return v
}

// compile writes the checks into what [parse] gave, and compiles it.
func compile(tree *ast.Program, body *ast.BlockStatement) (*goja.Program, error) {
	c := &checker{callbacks: map[ast.Node]bool{}}
	if c.rewrite(reflect.ValueOf(body)); c.refusal != nil {
		return nil, c.refusal
	}
	c.declare(body)
	compiled, err := goja.CompileAST(tree, false)
	if err != nil {
		return nil, &Error{Message: compilerWording(err), Syntax: true}
	}
	return compiled, nil
}

type checker struct {
	// callbacks holds what is written in a call. A function with no name cannot call itself from there.
	callbacks map[ast.Node]bool
	used      []string
	refusal   *Error
}

var expressionType = reflect.TypeFor[ast.Expression]()

// rewrite goes through any part of goja's tree.
func (c *checker) rewrite(v reflect.Value) {
	var node any
	if v.Kind() == reflect.Pointer && !v.IsNil() {
		node = v.Interface()
	}
	if call, ok := node.(*ast.CallExpression); ok {
		c.callbacks[call.Callee] = true
		for _, arg := range call.ArgumentList {
			c.callbacks[arg] = true
		}
	}
	for part := range parts(v) {
		c.rewrite(part)
	}
	switch n := node.(type) {
	case *ast.CatchStatement:
		if n.Parameter == nil {
			n.Parameter = identifier("the error")
		}
		if name, ok := n.Parameter.(*ast.Identifier); ok {
			prepend(n.Body, c.call(checkCaught, name))
		}
	case *ast.FunctionLiteral:
		if n.Name != nil || !c.callbacks[n] {
			prepend(n.Body, c.call(checkDepth))
		}
	case *ast.ArrowFunctionLiteral:
		if block, ok := n.Body.(*ast.BlockStatement); ok && !c.callbacks[n] {
			prepend(block, c.call(checkDepth))
		} else if body, ok := n.Body.(*ast.ExpressionBody); ok && !c.callbacks[n] {
			body.Expression = &ast.SequenceExpression{Sequence: []ast.Expression{c.call(checkDepth), body.Expression}}
		}
	}
	if v.Type() == expressionType && !v.IsNil() {
		e, _ := v.Interface().(ast.Expression)
		v.Set(reflect.ValueOf(c.checking(e)))
	}
}

// prepend puts an expression first in a block, after any "use strict".
func prepend(block *ast.BlockStatement, e ast.Expression) {
	at := 0
	for ; at < len(block.List); at++ {
		if s, ok := block.List[at].(*ast.ExpressionStatement); !ok || !is[*ast.StringLiteral](s.Expression) {
			break
		}
	}
	block.List = slices.Insert(block.List, at, ast.Statement(&ast.ExpressionStatement{Expression: e}))
}

// checking returns an expression with the check that it needs.
func (c *checker) checking(e ast.Expression) ast.Expression {
	switch e := e.(type) {
	case *ast.BinaryExpression:
		if e.Operator == token.EXPONENT {
			return c.call(checkPower, e.Left, c.call(checkExponent, e.Right))
		}
		return c.checkingOperator(e, e.Operator, e.Left, &e.Right)
	case *ast.AssignExpression:
		return c.checkingOperator(e, e.Operator, e.Left, &e.Right)
	case *ast.SpreadElement:
		e.Expression = c.call(checkSpread, e.Expression)
	case *ast.TemplateLiteral:
		if e.Tag == nil && len(e.Expressions) > 1 {
			return c.checkingTemplate(e)
		}
	case *ast.RegExpLiteral:
		c.refusal = cmp.Or(c.refusal, missingFlag(e.Flags))
	case *ast.CallExpression:
		c.checkingFlags(e.Callee, e.ArgumentList)
	case *ast.NewExpression:
		c.checkingFlags(e.Callee, e.ArgumentList)
	}
	return e
}

func (c *checker) checkingOperator(e ast.Expression, op token.Token, left ast.Expression, right *ast.Expression) ast.Expression {
	switch {
	case op == token.PLUS && !addsLittle(left) && !addsLittle(*right):
		return c.call(checkText, e)
	case op == token.EXPONENT, op == token.SHIFT_LEFT, op == token.SHIFT_RIGHT:
		*right = c.call(checkExponent, *right)
	}
	return e
}

// addsLittle reports whether a sum with an operand grows by no more than it takes of the heap.
func addsLittle(operand ast.Expression) bool {
	const short = 4
	text, isText := operand.(*ast.StringLiteral)
	return isText && len(text.Value) <= short || is[*ast.NumberLiteral](operand)
}

func (c *checker) checkingTemplate(e *ast.TemplateLiteral) ast.Expression {
	const few = 3 // pieces, which there is room to join before looking
	if len(e.Expressions) <= few {
		return c.call(checkText, e)
	}
	var pieces []ast.Expression
	for i, element := range e.Elements {
		pieces = append(pieces, &ast.StringLiteral{Idx: element.Idx, Value: element.Parsed})
		if blank := (&ast.TemplateElement{Idx: element.Idx, Valid: true}); i < len(e.Expressions) {
			pieces = append(pieces, &ast.TemplateLiteral{OpenQuote: e.OpenQuote, Elements: []*ast.TemplateElement{blank, blank}, Expressions: e.Expressions[i : i+1]})
		}
	}
	return c.call(checkTemplate, pieces...)
}

func (c *checker) checkingFlags(callee ast.Expression, args []ast.Expression) {
	if name, ok := callee.(*ast.Identifier); ok && name.Name == "RegExp" && len(args) > 1 && !is[*ast.SpreadElement](args[1]) {
		args[1] = c.call(checkFlags, args[1])
	}
}

// call returns a call of a check.
func (c *checker) call(name string, args ...ast.Expression) ast.Expression {
	if !slices.Contains(c.used, name) {
		c.used = append(c.used, name)
	}
	return checkCall(name, args...)
}

// declare makes constants of the checks at the start of the with statement, through
// which goja would otherwise look for them at every call.
func (c *checker) declare(body *ast.BlockStatement) {
	for _, name := range c.used {
		binding := &ast.Binding{Target: identifier(name), Initializer: identifier(globalCheck + name)}
		body.List = slices.Insert(body.List, 0, ast.Statement(&ast.LexicalDeclaration{Idx: 1, Token: token.CONST, List: []*ast.Binding{binding}}))
	}
}

func identifier(name string) *ast.Identifier {
	return &ast.Identifier{Name: unistring.String(name), Idx: 1}
}

// checkCall returns a call of one of this package's functions.
func checkCall(name string, args ...ast.Expression) ast.Expression {
	return &ast.CallExpression{Callee: identifier(name), ArgumentList: args, LeftParenthesis: 1, RightParenthesis: 1}
}
