// Package expr evaluates JavaScript expressions and eval blocks.
//
// goja defines what an expression means. The common subset also has a native
// walk, which property tests hold to the same results. It is far quicker, it
// keeps the source of each piece of a text, and it can work on unknown values,
// which goja never sees. What the walk cannot follow becomes an opaque operation
// if it is pure, and otherwise a gap in the search.
package expr

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// Limits on source text, which keep the recursive parser within its stack.
const (
	maxSource  = 256 << 10
	maxNesting = 1000
)

// An Error is a failure to compile or run JavaScript.
type Error struct {
	Message string // in V8's words, where those can reach a prompt
	// Syntax marks source that does not parse, and Unsupported source that needs
	// upstream's runtime.
	Syntax, Unsupported bool
	// Unbound marks the use of a name that has no binding.
	Unbound bool
	// OverBudget marks code that was stopped for its time, memory or depth.
	OverBudget bool

	cause *sym.Error // the message, if it is unknown or has a source
}

// Unwrap lets [sym.Message] find the whole message.
func (e *Error) Unwrap() error {
	if e.cause == nil {
		return nil
	}
	return e.cause
}

func (e *Error) Error() string { return e.Message }

// A Program is a parsed expression or block. It is safe for concurrent use.
type Program struct {
	Source string
	// Root is the expression's tree. For a block it has a kid per statement.
	Root *Node

	names      []*Node                // every use of a name
	declared   map[string]bool        // names that the source declares, at any depth
	assigned   []string               // the names that it assigns to, or through
	exports    []string               // a block's top-level declarations
	statements *statements            // a block's
	helpers    map[string]*helperCode // a block's, by name
	block      bool
	prefix     int // the length of the wrapper before the source
	compiled   func() (*goja.Program, error)
	survey     func() *survey
}

const expressionStart = "(function(){with(this){return ("

// Compile parses an expression.
func Compile(src string) (*Program, error) {
	_, body, err := parseExpression(src)
	if err != nil {
		return nil, err
	}
	statement, ok := only[*ast.ReturnStatement](body.List)
	if !ok {
		return nil, &Error{Message: "not a single expression", Syntax: true}
	}
	p := &Program{Source: src, prefix: len(expressionStart), compiled: compileOnce(src), survey: surveyOnce(src, false)}
	p.Root = (&builder{program: p, shift: p.prefix + 1}).node(statement.Argument)
	return p, nil
}

func parseExpression(src string) (*ast.Program, *ast.BlockStatement, error) {
	return parse(expressionStart, src, "\n)}})")
}

// compileOnce returns goja's form of an expression. Few ever need that, so it
// parses the source again and no program holds on to goja's large tree.
func compileOnce(src string) func() (*goja.Program, error) {
	return sync.OnceValues(func() (*goja.Program, error) {
		tree, body, err := parseExpression(src)
		if err != nil {
			return nil, err
		}
		return compile(tree, body)
	})
}

var importLine = regexp.MustCompile(`(?m)^\s*import\b|\bimport\(`)

const blockStart, blockEnd = "(function(){with(this){return (function(){'use strict';", "\n})()}})"

// CompileBlock parses the body of an eval block.
func CompileBlock(src string) (*Program, error) {
	tree, body, err := parse(blockStart, src, blockEnd)
	if err != nil {
		return nil, explainBlock(src, err)
	}
	function := blockFunction(body)
	if function == nil {
		return nil, &Error{Message: "Unexpected token '}'", Syntax: true}
	}
	p := &Program{Source: src, block: true, prefix: len(blockStart), survey: surveyOnce(src, true)}
	p.compiled = sync.OnceValues(func() (*goja.Program, error) { return compile(tree, body) })
	b := &builder{program: p, shift: len(blockStart) + 1, functions: map[string]*Node{}, built: map[ast.Node]*Node{}}
	p.Root = &Node{Kind: Other, End: len(src)}
	statements := function.Body.List[:1:1] // the directive
	for _, statement := range function.Body.List[1:] {
		p.Root.Kids = append(p.Root.Kids, b.statement(statement)...)
		statements = append(statements, statement)
		// Upstream exports a name where it is declared, so a later assignment to
		// it is not seen outside the block.
		for _, name := range declarations(statement) {
			p.exports = append(p.exports, name)
			statements = append(statements, exportCall(name))
		}
	}
	p.statements = b.statements(function.Body.List[1:]...).hoisting(function.DeclarationList)
	function.Body.List = statements
	if b.yields {
		return nil, needsRuntime("yield")
	}
	// The native path would accept a constant that is declared twice.
	if distinct := slices.Compact(slices.Sorted(slices.Values(p.exports))); len(distinct) < len(p.exports) {
		if _, err := p.compiled(); err != nil {
			return nil, err
		}
	}
	p.helpers = p.findHelpers(b.functions)
	return p, nil
}

// explainBlock tells a block that needs upstream's runtime from a mistyped one.
func explainBlock(src string, err error) error {
	parses := func(before string) bool {
		_, _, err := parse("(function(){with(this){("+before, src, "\n})}})")
		return err == nil
	}
	switch {
	case importLine.MatchString(src):
		return needsRuntime("import")
	case parses("function*(){"):
		return needsRuntime("yield")
	case parses("async function(){"):
		return needsRuntime("await")
	}
	return err
}

// parse returns the whole tree, and the body of its with statement.
func parse(before, src, after string) (tree *ast.Program, body *ast.BlockStatement, err error) {
	if err := checkSize(src); err != nil {
		return nil, nil, err
	}
	defer func() {
		if recover() != nil {
			err = &Error{Message: "Invalid or unexpected token", Syntax: true}
		}
	}()
	tree, err = parser.ParseFile(nil, "", before+src+after, 0, parser.WithDisableSourceMaps)
	if err != nil {
		if list, ok := errors.AsType[parser.ErrorList](err); ok && len(list) > 0 {
			return nil, nil, &Error{Message: syntaxWording(list[0], before+src+after), Syntax: true}
		}
		return nil, nil, &Error{Message: err.Error(), Syntax: true}
	}
	if statement, ok := only[*ast.ExpressionStatement](tree.Body); ok {
		if function, ok := statement.Expression.(*ast.FunctionLiteral); ok {
			if with, ok := only[*ast.WithStatement](function.Body.List); ok {
				if body, ok := with.Body.(*ast.BlockStatement); ok {
					return tree, body, nil
				}
			}
		}
	}
	return nil, nil, &Error{Message: "Unexpected token '}'", Syntax: true}
}

func checkSize(src string) error {
	if len(src) > maxSource {
		return &Error{OverBudget: true, Message: fmt.Sprintf("JavaScript source is over the limit of %d KiB", maxSource>>10)}
	}
	depth := 0
	for i := range len(src) {
		switch src[i] {
		case '(', '[', '{':
			if depth++; depth > maxNesting {
				return &Error{OverBudget: true, Message: fmt.Sprintf("JavaScript source nests deeper than the limit of %d", maxNesting)}
			}
		case ')', ']', '}':
			depth = max(0, depth-1)
		}
	}
	return nil
}

func only[T ast.Statement](list []ast.Statement) (statement T, ok bool) {
	if len(list) == 1 {
		statement, ok = list[0].(T)
	}
	return statement, ok
}

func blockFunction(body *ast.BlockStatement) *ast.FunctionLiteral {
	if statement, ok := only[*ast.ReturnStatement](body.List); ok {
		if call, ok := statement.Argument.(*ast.CallExpression); ok {
			function, _ := call.Callee.(*ast.FunctionLiteral)
			return function
		}
	}
	return nil
}

// Text returns the source of one of the program's nodes.
func (p *Program) Text(n *Node) string {
	if n.Start < 0 || n.Start > n.End || n.End > len(p.Source) {
		return ""
	}
	return p.Source[n.Start:n.End]
}

// Part returns a program that evaluates one node of an expression alone. The
// node must not lie inside a function or an optional chain.
func (p *Program) Part(n *Node) *Program {
	part := &Program{Source: p.Source, Root: n, declared: p.declared, assigned: p.assigned, survey: p.survey, prefix: len(expressionStart) - n.Start}
	for inner := range n.All() {
		if inner.Kind == Name {
			part.names = append(part.names, inner)
		}
	}
	part.compiled = compileOnce(p.Text(n))
	return part
}

// Names returns each use of a name that the program does not declare itself.
// JavaScript's own globals are among them; see [IsGlobal].
func (p *Program) Names() []*Node {
	var free []*Node
	for _, n := range p.names {
		if !p.declared[n.Op] {
			free = append(free, n)
		}
	}
	return free
}

// Declares reports whether one use of a name means a variable of the program's own.
func (p *Program) Declares(name *Node) bool {
	return p.declared[name.Op] && p.survey().uses[name.Start].variable != nil
}

// StartsWithLocal reports whether a node starts with a name that the program declares below its top level.
func (p *Program) StartsWithLocal(n *Node) bool {
	for len(n.Kids) > 0 {
		n = n.Kids[0]
	}
	return n.Kind == Name && p.declared[n.Op] && !slices.Contains(p.exports, n.Op)
}

// Exports returns the names that a block binds.
func (p *Program) Exports() []string { return p.exports }

// IsGlobal reports whether JavaScript itself defines a name.
func IsGlobal(name string) bool {
	return name == "console" || name == "structuredClone" || name == "arguments" || value.Inherited(name) || slices.Contains(globals(), name)
}

var globals = sync.OnceValue(func() []string { return goja.New().GlobalObject().GetOwnPropertyNames() })
