package expr

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
)

// A variable is a name that the program declares.
type variable struct {
	at       int
	function bool
	// It holds only objects that the code has just made, or those of aliases,
	// unless it is shared.
	shared  bool
	aliases []*variable
	inner   *variable // see contents
}

// contents stands for whatever the variable's objects hold directly.
func (v *variable) contents() *variable {
	if v.inner == nil {
		v.inner = &variable{at: v.at, aliases: []*variable{v}}
	}
	return v.inner
}

// ownedIn reports whether a variable holds only objects made between two places.
func (v *variable) ownedIn(start, end int, seen []*variable) bool {
	if slices.Contains(seen, v) {
		return true
	}
	return !v.shared && start <= v.at && v.at < end &&
		!slices.ContainsFunc(v.aliases, func(alias *variable) bool { return !alias.ownedIn(start, end, append(seen, v)) })
}

const setsAProperty = "sets a property"

// rootOf returns the x in x.a[b].
func rootOf(e ast.Expression) ast.Expression {
	if base, _, _ := access(e); base != nil {
		return rootOf(base)
	}
	return e
}

// change notes that the object which an expression gives is changed in place.
func (s *surveyor) change(kind effectKind, at ast.Node, what string, object ast.Expression) {
	if IsGlobal(s.globalName(rootOf(object))) {
		kind = alters
	}
	v := &variable{at: s.start(at)}
	if what == setsAProperty { // groups[key] may be the prototype of all objects
		s.flow(v, object)
	} else {
		s.flowFromWithin(v, object)
	}
	if s.globalName(object) == "" { // what a name is bound to, the parcel knows
		s.note(usesAnything, at, "").target = v
	}
	s.note(kind, at, what+" on an object that it may not have made itself").target = v
}

// flow notes that a variable may come to hold what an expression gives.
func (s *surveyor) flow(v *variable, e ast.Expression) {
	if v == nil {
		return
	}
	switch e := e.(type) {
	case nil, *ast.ArrayLiteral, *ast.ObjectLiteral, *ast.RegExpLiteral, *ast.NullLiteral, *ast.BooleanLiteral,
		*ast.NumberLiteral, *ast.StringLiteral, *ast.UnaryExpression:
	case *ast.Identifier:
		if alias := s.resolve(e); alias != nil {
			v.aliases = append(v.aliases, alias)
		} else {
			v.shared = v.shared || e.Name != "undefined"
		}
	case *ast.OptionalChain:
		s.flow(v, e.Expression)
	case *ast.Optional:
		s.flow(v, e.Expression)
	case *ast.ConditionalExpression:
		s.flow(v, e.Consequent)
		s.flow(v, e.Alternate)
	case *ast.SequenceExpression:
		s.flow(v, e.Sequence[len(e.Sequence)-1])
	case *ast.BinaryExpression:
		if e.Operator == token.LOGICAL_AND || e.Operator == token.LOGICAL_OR || e.Operator == token.COALESCE {
			s.flow(v, e.Left)
			s.flow(v, e.Right)
		}
	case *ast.NewExpression:
		global := s.globalName(e.Callee)
		v.shared = v.shared || global == "Object" || !IsGlobal(global)
	case *ast.CallExpression:
		switch base, name, _ := access(e.Callee); {
		case s.isGlobalMember(e.Callee, "Object") && slices.Contains(objectChangers, name) && len(e.ArgumentList) > 0:
			s.flow(v, e.ArgumentList[0])
		case name == "sort", name == "reverse", name == "fill", name == "add", name == "set":
			s.flow(v, base)
		case name == "parse" && len(e.ArgumentList) > 1: // a reviver can return anything
			v.shared = true
		default:
			v.shared = v.shared || !slices.Contains(makers, name) && !IsGlobal(s.globalName(base)) && s.globalName(e.Callee) != "structuredClone"
		}
	default:
		v.shared = true
	}
}

// holder returns the variable that an expression names, if it does.
func (s *surveyor) holder(e ast.Expression) *variable {
	if name, ok := e.(*ast.Identifier); ok {
		return s.resolve(name)
	}
	return nil
}

// fill notes what the objects that an expression gives to a variable may hold.
func (s *surveyor) fill(v *variable, e ast.Expression) {
	contents := v.contents()
	switch e := e.(type) {
	case nil:
	case *ast.ArrayLiteral:
		for _, item := range e.Value {
			s.flow(contents, item)
		}
	case *ast.ObjectLiteral:
		for _, property := range e.Value {
			if keyed, ok := property.(*ast.PropertyKeyed); ok {
				s.flow(contents, keyed.Value)
			} else {
				contents.shared = true
			}
		}
	case *ast.NewExpression:
		contents.shared = contents.shared || len(e.ArgumentList) > 0
	default:
		if alias := s.holder(e); alias != nil {
			contents.aliases = append(contents.aliases, alias.contents())
		} else {
			contents.shared = true
		}
	}
}

// store notes what a method may put into the object that it is called on.
func (s *surveyor) store(receiver ast.Expression, method string, args []ast.Expression) {
	v := s.holder(receiver)
	if v == nil {
		return
	}
	switch {
	case method == "get", method == "has":
	case method == "push", method == "set" && len(args) == 2:
		for i, arg := range args {
			if method == "push" || i == 1 {
				s.flow(v.contents(), arg)
			}
		}
	default:
		v.contents().shared = true
	}
}

// flowFromWithin is [surveyor.flow] for the receiver of a method, which may be
// held by an object of the code's own, as in groups[key].push(x).
func (s *surveyor) flowFromWithin(v *variable, e ast.Expression) {
	var outer ast.Expression
	switch e := e.(type) {
	case *ast.AssignExpression:
		if s.flow(v, e.Right); e.Operator == token.ASSIGN || e.Operator == token.COALESCE || e.Operator == token.LOGICAL_OR {
			outer, _, _ = access(e.Left)
		}
	case *ast.CallExpression:
		if base, name, _ := access(e.Callee); name == "get" {
			outer = base
		}
	default:
		outer, _, _ = access(e)
	}
	if holder := s.holder(outer); holder != nil {
		v.aliases = append(v.aliases, holder.contents())
	} else {
		s.flow(v, e)
	}
}
