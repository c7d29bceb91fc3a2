package expr

import (
	"reflect"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
)

// What the built-in methods and globals do, by name.
var (
	dataChangers   = strings.Fields("push pop shift unshift splice sort reverse fill copyWithin compile")
	otherChangers  = strings.Fields("add set delete clear next return throw exec test resize transfer getOrInsert getOrInsertComputed")
	objectChangers = strings.Fields("assign freeze seal preventExtensions")
	iteratorMakers = strings.Fields("matchAll entries keys values")
	// callers call their first argument and drop it, and lateCallers their second.
	callers     = strings.Fields("some every filter find findIndex findLast findLastIndex map flatMap forEach reduce reduceRight sort toSorted")
	lateCallers = strings.Fields("replace replaceAll from parse stringify groupBy")
	// makers give a primitive or a new object.
	makers = strings.Fields("slice concat filter map flat flatMap split match toSorted toReversed toSpliced with join trim replace replaceAll toLowerCase toUpperCase")
	// Through reflectors and hazards, code can reach what all other code relies on.
	reflectors = strings.Fields("prototype __proto__ constructor getPrototypeOf setPrototypeOf defineProperty defineProperties " +
		"getOwnPropertyDescriptor getOwnPropertyDescriptors __defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__")
	hazards = strings.Fields("globalThis eval Function Reflect Proxy Symbol Promise WeakRef arguments")
)

// access splits a.b or a[b]. The name is "" if it is computed.
func access(e ast.Node) (base ast.Expression, name string, key ast.Node) {
	switch e := e.(type) {
	case *ast.DotExpression:
		return e.Left, e.Identifier.Name.String(), &e.Identifier
	case *ast.BracketExpression:
		if literal, ok := e.Member.(*ast.StringLiteral); ok {
			name = literal.Value.String()
		}
		return e.Left, name, e.Member
	case *ast.Optional:
		return access(e.Expression)
	case *ast.OptionalChain:
		return access(e.Expression)
	}
	return nil, "", nil
}

func (s *surveyor) isGlobalMember(e ast.Expression, global string) bool {
	base, _, _ := access(e)
	return s.globalName(base) == global
}

// isSpelt reports whether an expression is a global followed by some fields.
func (s *surveyor) isSpelt(e ast.Expression, names ...string) bool {
	last := len(names) - 1
	if last == 0 {
		return s.globalName(e) == names[0]
	}
	base, name, _ := access(e)
	return name == names[last] && s.isSpelt(base, names[:last]...)
}

func (s *surveyor) member(n ast.Node, r role) {
	base, name, key := access(n)
	s.visit(base, inspected)
	if bracket, ok := n.(*ast.BracketExpression); ok {
		s.visit(bracket.Member, kept)
		s.computesKeys = s.computesKeys || name == "" && !is[*ast.NumberLiteral](key)
	}
	if r != called {
		s.hold(base, name, key)
	}
	global := s.globalName(base)
	switch {
	case slices.Contains(reflectors, name), name == "" && IsGlobal(global):
		s.note(alters, key, "may reach a prototype or a built-in")
	case global == "Math" && name == "random", global == "Date" && name == "now":
		if s.note(takesChance, key, ""); r != called {
			s.note(keepsState, key, "hands on "+global+"."+name)
		}
	case name == "bind" && r == called:
		s.note(keepsState, key, "binds a function")
	case OfAMatch(name), slices.Contains(lockTests, name):
		s.note(readsHidden, key, "")
	case strings.HasPrefix(name, "toLocale") && !strings.HasSuffix(name, "Case"):
		s.note(keepsState, key, "may need Intl")
	case r != called && global == "Object" && (name == "create" || slices.Contains(objectChangers, name)):
		s.note(alters, key, "hands on Object."+name)
	}
}

func (s *surveyor) call(n *ast.CallExpression) {
	base, name, key := access(n.Callee)
	global, args := s.globalName(base), n.ArgumentList
	if s.isSpelt(n.Callee, "Object", "prototype", "hasOwnProperty", "call") {
		s.uses[s.start(n.Callee)] = use{role: inspected}
		s.children(reflect.ValueOf(args))
		return
	}
	s.store(base, name, args)
	s.invoke(n.Callee)
	switch s.visit(n.Callee, called); {
	case global == "Object" && name == "create":
		if len(args) != 1 || !is[*ast.NullLiteral](args[0]) {
			s.note(alters, key, "makes an object with a prototype")
		}
	case base == nil:
		s.pattern(n.Callee, args)
	case global == "Object" && slices.Contains(objectChangers, name) && len(args) > 0:
		s.change(changesData, key, "calls Object."+name, args[0])
	case IsGlobal(global):
		if name == "from" && len(args) > 0 {
			s.consume(args[0], new(s.start(n)))
		}
	case name == "", name == "call", name == "apply", len(args) > 1 && slices.Contains(callers, name) && !strings.HasPrefix(name, "reduce"):
		s.note(changesData, key, "may call any method on anything")
		if name == "" {
			s.hold(base, name, key)
		}
	case slices.Contains(dataChangers, name):
		s.change(changesData, key, "calls "+name, base)
	case slices.Contains(otherChangers, name), strings.HasPrefix(name, "set"):
		s.change(changesOther, key, "calls "+name, base)
	case slices.Contains(iteratorMakers, name):
		s.note(keepsState, key, "makes an iterator with "+name).within = s.consumers[n]
	}
	for i, arg := range args {
		switch {
		case i == 0 && len(args) == 2 && name == "reduce" && isFunction(arg):
			s.function(arg, called, args[1])
		case i == 0 && slices.Contains(callers, name), i == 1 && slices.Contains(lateCallers, name):
			s.callback(arg)
		case global == "Object" && slices.Contains(iteratorMakers, name) && s.holder(arg) != nil:
			s.visit(arg, inspected)
		default:
			s.visit(arg, kept)
		}
	}
}

func (s *surveyor) callback(e ast.Expression) {
	if base, name, key := access(e); base != nil && (name == "" || slices.Contains(objectChangers, name)) {
		s.note(changesData, key, "may call any method on anything")
	} else if base != nil && slices.Contains(iteratorMakers, name) && s.globalName(base) != "Object" {
		s.note(keepsState, key, "makes an iterator with "+name)
	}
	if !is[*ast.StringLiteral](e) && !is[*ast.TemplateLiteral](e) && !is[*ast.NullLiteral](e) {
		s.invoke(e)
	}
	if base, name, key := access(e); base != nil && name == "" {
		s.hold(base, name, key)
	}
	s.visit(e, called)
}

func isFunction(e ast.Node) bool {
	return is[*ast.FunctionLiteral](e) || is[*ast.ArrowFunctionLiteral](e)
}

func (s *surveyor) construct(n *ast.NewExpression) {
	args := n.ArgumentList
	if len(args) > 0 && s.globalName(n.Callee) == "Date" && !is[*ast.SpreadElement](args[0]) {
		s.visit(n.Callee, inspected) // it does not read the clock
	} else {
		s.visit(n.Callee, called)
	}
	s.invoke(n.Callee)
	s.pattern(n.Callee, args)
	if global := s.globalName(n.Callee); len(args) > 0 && (global == "Set" || global == "Map") {
		s.consume(args[0], new(s.start(n)))
	}
	for _, arg := range args {
		s.visit(arg, kept)
	}
}

func is[T ast.Node](e ast.Node) bool {
	_, ok := e.(T)
	return ok
}

// pattern notes a call of RegExp that may make a sticky one, which every use moves.
func (s *surveyor) pattern(callee ast.Expression, args []ast.Expression) {
	if s.globalName(callee) == "RegExp" && len(args) > 1 {
		if flags, ok := args[1].(*ast.StringLiteral); !ok || strings.Contains(flags.Value.String(), "y") {
			s.note(keepsState, callee, "may make a sticky regular expression")
		}
	}
}

func (s *surveyor) consume(e ast.Node, at *int) {
	if s.consumers == nil {
		s.consumers = map[ast.Node]*int{}
	}
	s.consumers[e] = at
}

func (s *surveyor) assign(target, from ast.Expression) {
	name, plain := target.(*ast.Identifier)
	s.target(target, false)
	if base, _, _ := access(target); s.holder(base) != nil {
		s.flow(s.holder(base).contents(), from)
	}
	if !plain || s.resolve(name) == nil {
		s.visit(from, kept)
		return
	}
	v := s.resolve(name)
	s.flow(v, from)
	s.fill(v, from)
	if isFunction(from) && v.at == s.start(name) && !v.shared { // a parameter's default may not be used
		v.function = true
		s.visit(from, called) // each use of the variable is looked at instead
	} else {
		s.visit(from, kept)
	}
}

// target visits what is assigned to. With shared, it may be given anything.
func (s *surveyor) target(node ast.Node, shared bool) {
	switch n := node.(type) {
	case nil:
	case *ast.Identifier:
		s.name(n, assigned)
		if v := s.resolve(n); v != nil {
			v.shared = v.shared || shared
			if v.function || v.at != s.start(n) {
				s.reassigned = append(s.reassigned, effect{at: s.start(n), target: v})
			}
			s.note(keepsState, n, "assigns to "+n.Name.String()).within = &v.at
		} else {
			s.note(alters, n, "assigns to "+n.Name.String())
		}
	case *ast.PropertyShort:
		s.takeApart(n, n.Name.Name.String())
		s.target(&n.Name, true)
		s.visit(n.Initializer, kept)
	case *ast.PropertyKeyed:
		if key, ok := n.Key.(*ast.StringLiteral); ok {
			s.takeApart(key, key.Value.String())
		} else {
			s.computesKeys = true
			s.note(holdsBuiltIn, n.Key, "")
		}
		s.visit(n.Key, kept)
		s.target(n.Value, true)
	case *ast.AssignExpression:
		s.target(n.Left, true)
		s.visit(n.Right, kept)
	case *ast.ObjectPattern:
		s.anyName(n)
		for _, property := range n.Properties {
			s.target(property, true)
		}
		s.target(n.Rest, true)
	case *ast.ArrayPattern:
		for _, element := range n.Elements {
			s.target(element, true)
		}
		s.target(n.Rest, true)
	default:
		s.visit(n, kept)
		if base, name, key := access(n); base != nil {
			if shared && (name == "" || methodNames()[name]) { // see falseMethod
				s.note(usesAnything, key, "")
			}
			if v := s.holder(base); v != nil && shared {
				v.contents().shared = true
			}
			s.change(changesData, key, setsAProperty, base)
			if name, ok := rootOf(base).(*ast.Identifier); ok {
				s.uses[s.start(name)] = use{s.resolve(name), assigned}
			}
		}
	}
}

// takeApart notes that a pattern reads a property.
func (s *surveyor) takeApart(at ast.Node, name string) {
	if methodNames()[name] {
		s.note(holdsBuiltIn, at, "")
	}
	if slices.Contains(reflectors, name) {
		s.note(alters, at, "may reach a prototype or a built-in")
	} else if OfAMatch(name) {
		s.note(readsHidden, at, "")
	}
}
