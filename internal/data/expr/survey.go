package expr

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
)

// A survey is what can be told of a program without running it: which variable
// each name means, and all that the code may do besides giving a value. It errs
// towards finding an effect. Places are offsets in the source.
type survey struct {
	uses    map[int]use
	effects []effect
	top     map[string]*variable // what a block declares
	returns []int                // the places of a block's own return statements

	patches []*patch
	// reflects says that the code may change a built-in, or make an object that is more than
	// its fields. Only goja can then tell what later code does.
	reflects bool

	tampered sync.Map // from a parcel, spelt with its arguments, to whether it changed a built-in
	pieces   sync.Map // from a *Node to its *helperCode
}

// A use is one appearance of a name.
type use struct {
	variable *variable // nil if the program does not declare it
	role     role
}

// A role says what becomes of an expression's value.
type role uint8

const (
	kept      role = iota // anything may
	called                // it is called and then dropped
	inspected             // a property or the type is read
	assigned              // it is given a value, or something in it is
)

// An effect is something that code may do.
type effect struct {
	kind effectKind
	at   int
	what string
	// It does not show outside code that takes in within, if that is set, and that
	// owns target, if that is.
	within *int
	target *variable
}

type effectKind uint8

const (
	changesData  effectKind = iota // an array or an object, in place
	changesOther                   // a Map, a Date, a regular expression or the like
	keepsState                     // in a variable, a function or an iterator
	alters                         // what the language itself does
	takesChance
	holdsBuiltIn // as a value, perhaps
	usesAnything // it changes or calls something of which nothing is known
	comparesObjects
	readsAnyName
	readsHidden
)

// showsOutside reports whether the code between two places has the effect.
func (e *effect) showsOutside(start, end int) bool {
	switch {
	case e.at < start || e.at >= end:
		return false
	case e.within != nil:
		return *e.within < start || *e.within >= end
	}
	return e.target == nil || !e.target.ownedIn(start, end, nil)
}

// changesObjects reports whether the program may change any object, even its own.
func (s *survey) changesObjects() bool {
	return slices.ContainsFunc(s.effects, func(e effect) bool { return e.kind == changesData || e.kind == changesOther })
}

// surveyOnce parses the source again, since few programs are ever surveyed.
func surveyOnce(src string, block bool) func() *survey {
	return sync.OnceValue(func() *survey {
		s := &surveyor{survey: &survey{uses: map[int]use{}, patches: patchesFor(src)}, shift: len(expressionStart) + 1}
		if block {
			_, body, _ := parse(blockStart, src, blockEnd)
			code := blockFunction(body)
			s.shift = len(blockStart) + 1
			s.top = s.open(code.DeclarationList, code.Body.List...)
			s.children(reflect.ValueOf(code.Body))
		} else {
			_, body, _ := parseExpression(src)
			s.visit(body, kept)
		}
		for _, u := range s.kept {
			if u.target.function {
				s.effects = append(s.effects, effect{kind: keepsState, at: u.at, what: "hands on the function " + u.what})
			}
		}
		for _, u := range s.reassigned {
			if u.target.function { // a call of it is no longer a call of the code that declared it
				s.effects = append(s.effects, effect{kind: usesAnything, at: u.at})
			}
		}
		for _, e := range s.effects {
			s.reflects = s.reflects || e.kind == alters
			// A reply can spell __proto__, and then groups[key].count++ changes every object.
			if s.computesKeys && strings.HasPrefix(e.what, setsAProperty) {
				s.effects = append(s.effects, effect{kind: keepsState, at: e.at, what: e.what + ", which a computed key could make a prototype", target: e.target})
			}
		}
		return s.survey
	})
}

// A surveyor goes through goja's tree.
type surveyor struct {
	*survey
	shift  int
	scopes []map[string]*variable
	kept   []effect // the uses that would let a variable out, were it a function
	// reassigned holds the places that give a variable a value other than its first.
	reassigned []effect
	// accumulator takes what the function being visited returns, if it is reduce's.
	accumulator  *variable
	functionAt   int  // where that function starts
	depth        int  // of functions
	computesKeys bool // the program reads some a[b] where b could be any name
	// returned is the latest name by which a function returned a variable of its own.
	returned ast.Expression
	// consumers holds the place of the code that uses up an expression's iterator.
	consumers map[ast.Node]*int
}

func (s *surveyor) start(n ast.Node) int { return int(n.Idx0()) - s.shift }

func (s *surveyor) note(kind effectKind, n ast.Node, what string) *effect {
	s.effects = append(s.effects, effect{kind: kind, at: s.start(n), what: what})
	return &s.effects[len(s.effects)-1]
}

// open starts a scope with what some statements declare.
func (s *surveyor) open(vars []*ast.VariableDeclaration, list ...ast.Statement) map[string]*variable {
	scope := map[string]*variable{}
	s.scopes = append(s.scopes, scope)
	for _, declaration := range vars {
		for _, binding := range declaration.List {
			s.declare(binding.Target, false)
		}
	}
	for _, statement := range list {
		switch statement := statement.(type) {
		case *ast.LexicalDeclaration:
			for _, binding := range statement.List {
				s.declare(binding.Target, false)
			}
		case *ast.FunctionDeclaration:
			s.declare(statement.Function.Name, true).function = true
		case *ast.ClassDeclaration:
			s.declare(statement.Class.Name, true)
		}
	}
	return scope
}

func (s *surveyor) close() { s.scopes = s.scopes[:len(s.scopes)-1] }

// declare adds a pattern's names to the innermost scope, and returns the last.
func (s *surveyor) declare(target ast.Node, shared bool) (v *variable) {
	_, plain := target.(*ast.Identifier)
	scope := s.scopes[len(s.scopes)-1]
	for _, name := range patternNames(target, nil) {
		if v = scope[name]; v == nil {
			v = &variable{at: s.start(target)}
		}
		v.shared, scope[name] = v.shared || shared || !plain, v
	}
	return v
}

func (s *surveyor) resolve(name *ast.Identifier) *variable {
	for _, scope := range slices.Backward(s.scopes) {
		if v := scope[name.Name.String()]; v != nil {
			return v
		}
	}
	return nil
}

// globalName returns the name that an expression is, if the program does not declare it.
func (s *surveyor) globalName(e ast.Expression) string {
	if name, ok := e.(*ast.Identifier); ok && s.resolve(name) == nil {
		return name.Name.String()
	}
	return ""
}

func (s *surveyor) visit(node ast.Node, r role) {
	s.identity(node)
	s.anyName(node)
	s.falseMethod(node)
	switch n := node.(type) {
	case nil:
	case *ast.Identifier:
		s.name(n, r)
	case *ast.Optional:
		s.visit(n.Expression, r)
	case *ast.OptionalChain:
		s.consume(n.Expression, s.consumers[n])
		s.visit(n.Expression, r)
	case *ast.DotExpression, *ast.BracketExpression:
		s.member(n, r)
	case *ast.CallExpression:
		s.call(n)
	case *ast.NewExpression:
		s.construct(n)
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral:
		s.function(n, r, nil)
	case *ast.FunctionDeclaration:
		s.function(n.Function, called, nil)
	case *ast.Binding:
		s.assign(n.Target, n.Initializer)
	case *ast.AssignExpression:
		s.assign(n.Left, n.Right)
	case *ast.UnaryExpression:
		switch n.Operator {
		case token.INCREMENT, token.DECREMENT, token.DELETE:
			s.assign(n.Operand, nil)
		default:
			s.visit(n.Operand, inspected)
		}
	case *ast.BinaryExpression:
		if s.visit(n.Left, kept); n.Operator == token.INSTANCEOF && s.globalName(n.Right) != "" {
			s.uses[s.start(n.Right)] = use{role: inspected}
		} else {
			s.visit(n.Right, kept)
		}
	case *ast.PropertyShort:
		s.name(&n.Name, kept)
	case *ast.PropertyKeyed:
		if key, ok := n.Key.(*ast.StringLiteral); n.Kind == ast.PropertyKindGet || n.Kind == ast.PropertyKindSet || ok && key.Value == "__proto__" {
			s.note(alters, n.Key, "defines a getter, a setter or a prototype")
		}
		s.children(reflect.ValueOf(n))
	case *ast.SpreadElement:
		s.consume(n.Expression, new(s.start(n.Expression)-1))
		s.visit(n.Expression, kept)
	case *ast.RegExpLiteral:
		if strings.Contains(n.Flags, "y") {
			s.note(keepsState, n, "uses a sticky regular expression")
		}
	case *ast.TemplateLiteral:
		if n.Tag != nil && !s.isGlobalMember(n.Tag, "String") {
			s.note(keepsState, n.Tag, "uses a tagged template")
		}
		s.children(reflect.ValueOf(n))
	case *ast.ThisExpression, *ast.SuperExpression, *ast.MetaProperty, *ast.ClassLiteral:
		if s.top == nil { // outside a block, this can be the global object
			s.note(alters, n, "uses this or a class")
		}
		s.note(keepsState, n, "uses this or a class")
		s.children(reflect.ValueOf(n))
	default:
		s.statement(n)
	}
}

func (s *surveyor) statement(node ast.Node) {
	switch n := node.(type) {
	case *ast.BlockStatement:
		s.open(nil, n.List...)
		defer s.close()
	case *ast.SwitchStatement:
		s.visit(n.Discriminant, kept)
		var list []ast.Statement
		for _, c := range n.Body {
			list = append(list, c.Consequent...)
		}
		s.open(nil, list...)
		s.children(reflect.ValueOf(n.Body))
		s.close()
		return
	case *ast.ForStatement:
		if lexical, ok := n.Initializer.(*ast.ForLoopInitializerLexicalDecl); ok {
			s.open(nil, &lexical.LexicalDeclaration)
			defer s.close()
		}
	case *ast.ForOfStatement:
		s.consume(n.Source, new(s.start(n.Into)))
		s.loop(n.Into, n.Source, n.Body)
		return
	case *ast.ForInStatement:
		s.loop(n.Into, n.Source, n.Body)
		return
	case *ast.CatchStatement:
		s.open(nil)
		s.declare(n.Parameter, true)
		defer s.close()
	case *ast.ReturnStatement:
		if s.depth == 0 {
			s.returns = append(s.returns, s.start(n))
		}
		s.giveBack(n.Argument)
	case *ast.ExpressionBody:
		s.giveBack(n.Expression)
	case *ast.WithStatement:
		s.note(alters, n.Object, "uses with")
	}
	s.children(reflect.ValueOf(node))
}

// giveBack notes what a function returns.
func (s *surveyor) giveBack(e ast.Expression) {
	if s.accumulator != nil {
		s.flow(s.accumulator, e)
		s.fill(s.accumulator, e)
	}
	if v := s.holder(e); v != nil && v.at >= s.functionAt {
		s.returned = e
	}
}

func (s *surveyor) loop(into ast.ForInto, source ast.Expression, body ast.Statement) {
	s.open(nil)
	switch into := into.(type) {
	case *ast.ForDeclaration:
		s.declare(into.Target, true)
		s.target(into.Target, true)
	case *ast.ForIntoVar:
		s.target(into.Binding.Target, true)
	case *ast.ForIntoExpression:
		s.target(into.Expression, true)
	}
	s.visit(source, kept)
	s.visit(body, kept)
	s.close()
}

// children visits the nodes in any part of goja's tree.
func (s *surveyor) children(v reflect.Value) {
	for part := range parts(v) {
		node, isNode := part.Interface().(ast.Node)
		switch kind := part.Kind(); {
		case (kind == reflect.Pointer || kind == reflect.Interface) && part.IsNil():
		case isNode && v.Kind() != reflect.Pointer && v.Kind() != reflect.Interface:
			s.visit(node, kept)
		default:
			s.children(part)
		}
	}
}

func (s *surveyor) name(n *ast.Identifier, r role) {
	v := s.resolve(n)
	s.uses[s.start(n)] = use{v, r}
	s.reflects = s.reflects || v == nil && n.Name != "arguments" && slices.Contains(hazards, n.Name.String())
	if v != nil && r == kept && n != s.returned {
		v.contents().shared = true // whoever gets it may fill it
	}
	switch {
	case v != nil && r != called && r != assigned:
		s.kept = append(s.kept, effect{at: s.start(n), what: n.Name.String(), target: v})
	case v == nil && n.Name == "Date" && r == called:
		s.note(takesChance, n, "")
	case v == nil && n.Name == "Iterator":
		s.note(keepsState, n, "may make an iterator")
	}
}

// function visits a function literal. If reduce calls it, first is what its first
// parameter starts as.
func (s *surveyor) function(node ast.Node, r role, first ast.Expression) {
	var accumulator *variable
	if first != nil {
		accumulator = &variable{at: s.start(node)}
		s.flow(accumulator, first)
		s.fill(accumulator, first)
	}
	var (
		parameters *ast.ParameterList
		body       ast.Node
		vars       []*ast.VariableDeclaration
		suspends   bool
	)
	s.open(nil)
	switch n := node.(type) {
	case *ast.FunctionLiteral:
		if parameters, body, vars, suspends = n.ParameterList, n.Body, n.DeclarationList, n.Async || n.Generator; n.Name != nil {
			s.declare(n.Name, true).function = true
		}
	case *ast.ArrowFunctionLiteral:
		parameters, body, vars, suspends = n.ParameterList, n.Body, n.DeclarationList, n.Async
	}
	if suspends {
		s.note(keepsState, node, "has a generator or an async function")
	} else if r != called {
		s.note(keepsState, node, handsOnAFunction)
	}
	s.open(nil)
	for i, parameter := range parameters.List {
		accumulates := i == 0 && accumulator != nil
		if v := s.declare(parameter.Target, !accumulates); accumulates && v != nil {
			v.aliases = append(v.aliases, accumulator)
			v.contents().aliases = append(v.contents().aliases, accumulator.contents())
		}
	}
	s.declare(parameters.Rest, true)
	outer, outerAt := s.accumulator, s.functionAt
	s.accumulator, s.functionAt, s.depth = accumulator, s.start(node), s.depth+1
	s.children(reflect.ValueOf(parameters))
	s.open(vars)
	for name, v := range s.scopes[len(s.scopes)-1] { // a var starts as the parameter of that name
		v.shared = v.shared || s.scopes[len(s.scopes)-2][name] != nil
	}
	s.visit(body, kept)
	s.accumulator, s.functionAt, s.depth, s.scopes = outer, outerAt, s.depth-1, s.scopes[:len(s.scopes)-3]
}

const handsOnAFunction = "makes a function that may outlive it"
