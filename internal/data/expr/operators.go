package expr

import (
	"strings"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

const numeric = sym.Number | sym.NaN

func (w *walk) unary(n *Node) sym.Value {
	if n.Op == "typeof" && w.full && w.unbound(n.Kids[0]) && Missing(n.Kids[0].Op) == nil && w.beyondBasics() {
		return sym.Of("undefined")
	}
	v := w.eval(n.Kids[0])
	switch x, isNumber := known(v).(float64); {
	case w.state != going:
	case n.Op == "!":
		return w.not(v)
	case n.Op == "typeof":
		return w.typeOf(v)
	case n.Op == "-" && isNumber:
		return sym.Computed(-x, v)
	case !w.beyondBasics():
	case n.Op == "-" && w.within(v, sym.Primitive):
		return w.arithmetic(n, "*", v, sym.Of(-1.0))
	case n.Op == "+" && w.within(v, sym.Primitive):
		return w.number(n, v)
	case n.Op == "void":
		return undefined
	default:
		return w.builtIn(n, n.Op+"$0", converting(numeric|sym.Other, numeric), v)
	}
	return w.giveUp()
}

func (w *walk) not(v sym.Value) sym.Value {
	if x, ok := v.Known(); ok {
		return sym.Computed(!value.Truthy(x), v)
	}
	return w.path.Not(v)
}

func (w *walk) typeOf(v sym.Value) sym.Value {
	x, ok := v.Known()
	switch _, foreign := x.(value.Foreign); {
	case isClosure(v) && w.full:
		return sym.Of("function")
	case foreign, isFunc(v):
		return w.giveUp()
	case ok:
		return sym.Computed(value.TypeOf(x), v)
	}
	return w.path.Apply(typeOfOp, v)
}

var typeNames = [...]struct {
	name  string
	types sym.Types
}{
	{"string", sym.String}, {"number", numeric}, {"boolean", sym.Boolean}, {"undefined", sym.Undefined},
	{"object", sym.Null | sym.Array | sym.Object | sym.TruthyOther},
	{"function", sym.TruthyOther}, {"symbol", sym.TruthyOther}, {"bigint", sym.Other},
}

var typeOfOp = &sym.Op{
	Name: "typeof", Result: sym.String, Exact: true,
	Apply: func(args []value.Value) (value.Value, error) {
		if sym.TypeOf(args[0])&sym.Other != 0 {
			return nil, sym.ErrCannotTell
		}
		return value.TypeOf(args[0]), nil
	},
	Bound: func(p *sym.Path, args []sym.Value) sym.Domain {
		var names []value.Value
		types := p.Types(args[0])
		for _, t := range typeNames {
			if types&t.types != 0 {
				names = append(names, t.name)
			}
		}
		return sym.OneOf(names...)
	},
	Back: func(p *sym.Path, args []sym.Value, result sym.Domain) bool {
		var types sym.Types
		for _, t := range typeNames {
			if result.Has(t.name) {
				types |= t.types
			}
		}
		return p.Assume(args[0], sym.OfType(types))
	},
}

func (w *walk) binary(n *Node) sym.Value {
	a := w.eval(n.Kids[0])
	switch {
	case w.state != going:
		return a
	case n.Op == "??" && !w.is(a, sym.Nullish), n.Op == "||" && w.decide(a), n.Op == "&&" && !w.decide(a):
		return a
	}
	b := w.eval(n.Kids[1])
	if w.state != going {
		return b
	}
	switch n.Op {
	case "&&", "||", "??":
		return b
	case "===":
		return w.equals(a, b)
	case "!==":
		return w.not(w.equals(a, b))
	case "==":
		return w.looselyEquals(n, a, b)
	case "!=":
		return w.not(w.looselyEquals(n, a, b))
	case "<", "<=":
		return w.order(n, n.Op, a, b)
	case ">":
		return w.order(n, "<", b, a)
	case ">=":
		return w.order(n, "<=", b, a)
	case "+":
		return w.add(n, a, b)
	case "-", "*", "/", "%":
		return w.arithmetic(n, n.Op, a, b)
	case "in":
		return w.builtIn(n, "$0 in $1", func(p *sym.Path, args []sym.Value) sym.Domain {
			return throwingUnless(sym.OfType(sym.Boolean), converts(p, args[0]) && p.Types(args[1]).Within(sym.Object|sym.Array))
		}, a, b)
	case "instanceof":
		return w.giveUp()
	}
	return w.builtIn(n, "$0 "+n.Op+" $1", converting(numeric|sym.Other, numeric), a, b)
}

func (w *walk) equals(a, b sym.Value) sym.Value {
	x, aKnown := a.Known()
	y, bKnown := b.Known()
	switch {
	case aKnown && bKnown && (primitive(x) || primitive(y)):
		return sym.Computed(x == y, a, b)
	case w.path == nil:
		// Once JavaScript has changed an object, a view of it is not the object.
		if w.realm.stateful || isLocalFunction(a) || isLocalFunction(b) {
			return w.giveUp()
		}
		return sym.Computed(x == y, a, b)
	case bKnown && primitive(y), w.within(a, sym.Primitive), w.within(b, sym.Primitive), w.is(a, sym.Primitive), w.is(b, sym.Primitive):
		return w.path.Equals(a, b)
	}
	return w.path.Untracked("whether two objects are the very same", sym.Boolean)
}

func (w *walk) looselyEquals(n *Node, a, b sym.Value) sym.Value {
	if a.IsKnown() && b.IsUnknown() {
		a, b = b, a
	}
	x, aKnown := a.Known()
	if y, bKnown := b.Known(); aKnown && (value.Nullish(x) || value.Nullish(y)) {
		return sym.Computed(value.Nullish(x) && value.Nullish(y), a, b)
	} else if bKnown && value.Nullish(y) {
		return w.path.Apply(nullishOp, a)
	}
	for _, sort := range [...]sym.Types{sym.String, numeric, sym.Boolean} {
		if w.within(a, sort|sym.Nullish) && w.within(b, sort) || w.within(a, sort) && w.within(b, sort|sym.Nullish) {
			return w.equals(a, b)
		}
	}
	if !w.within(a, sym.Primitive) && !w.within(b, sym.Primitive) {
		return w.giveUp()
	}
	return w.builtIn(n, "$0 == $1", converting(sym.Boolean, sym.Boolean), a, b)
}

// An array with a hole or a named property is no plain list, and counts as [sym.Other].
var nullishOp, isArrayOp = sortTest("== null", sym.Nullish, 0), sortTest("Array.isArray", sym.Array, sym.Other)

// sortTest returns an operation that tells whether a value is of some sorts. For the
// sorts in either, it may say both.
func sortTest(name string, types, either sym.Types) *sym.Op {
	op := sym.Func(name, "", sym.Boolean, func(v value.Value) value.Value { return sym.TypeOf(v).Within(types) })
	op.Exact = true
	op.Bound = func(p *sym.Path, args []sym.Value) sym.Domain {
		may := p.Types(args[0])
		return sym.Booleans(may&(types|either) != 0, !may.Within(types))
	}
	op.Back = func(p *sym.Path, args []sym.Value, result sym.Domain) bool {
		return (result.Types != sym.True || p.Assume(args[0], sym.OfType(types|either))) &&
			(result.Types != sym.False || p.Assume(args[0], sym.OfType(sym.AnyValue&^types)))
	}
	return op
}

// order evaluates a < b or a <= b.
func (w *walk) order(n *Node, op string, a, b sym.Value) sym.Value {
	x, aNumber := known(a).(float64)
	y, bNumber := known(b).(float64)
	s, aText := known(a).(string)
	t, bText := known(b).(string)
	if aText && bText {
		x, y = float64(value.CompareStrings(s, t)), 0
	}
	if aNumber && bNumber || aText && bText {
		return sym.Computed(x < y || op == "<=" && x == y, a, b)
	}
	if !w.beyondBasics() {
		return w.giveUp()
	}
	const plain = numeric | sym.Undefined // which are before or after nothing, if they are no number
	switch {
	case !w.is(a, plain) || !w.is(b, plain):
		return w.builtIn(n, "$0 "+op+" $1", converting(sym.Boolean, sym.Boolean), a, b)
	case op == "<":
		return w.path.Less(a, b)
	}
	return w.path.AtMost(a, b)
}

func (w *walk) add(n *Node, a, b sym.Value) sym.Value {
	const unlikeText = sym.Primitive &^ sym.String
	switch {
	case w.within(a, sym.String):
		return w.concat(a, w.addend(n, b))
	case w.within(b, sym.String):
		return w.concat(w.addend(n, a), b)
	case w.within(a, unlikeText) && w.within(b, unlikeText):
		return w.arithmetic(n, "+", a, b)
	}
	return w.builtIn(n, "$0 + $1", converting(numeric|sym.String|sym.Other, numeric|sym.String), a, b)
}

// addend returns what a value adds to a text. It differs from [walk.text] only
// for an object with a valueOf of its own.
func (w *walk) addend(n *Node, v sym.Value) sym.Value {
	if w.within(v, sym.Primitive) {
		return w.text(v)
	}
	return w.builtIn(n, `"" + $0`, converting(sym.String, sym.String), v)
}

// text returns `${v}`.
func (w *walk) text(v sym.Value) sym.Value {
	switch {
	case w.state != going:
		return v
	case w.within(v, sym.Primitive):
		return w.path.Text(v)
	}
	return w.builtIn(nil, "`${$0}`", converting(sym.String, sym.String), v)
}

// concat joins two texts.
func (w *walk) concat(a, b sym.Value) sym.Value {
	left, _ := known(a).(string)
	right, _ := known(b).(string)
	if size := len(left) + len(right); size > 1<<20 {
		w.built += size
	}
	switch {
	case w.state != going || w.built > maxText:
		return w.giveUp()
	case strings.HasPrefix(right, "\xed") && right >= "\xed\xb0": // it may be the second half of a surrogate pair
		return w.builtIn(nil, "$0 + $1", converting(sym.String, sym.String), a, b)
	case a.Source()|b.Source() == 0 && a.IsKnown() && b.IsKnown():
		return sym.Of(left + right)
	}
	return sym.Concat(a, b)
}

func (w *walk) arithmetic(n *Node, op string, a, b sym.Value) sym.Value {
	x, aNumber := known(a).(float64)
	y, bNumber := known(b).(float64)
	switch {
	case aNumber && bNumber:
		return sym.Computed(calculate(op, x, y), a, b)
	case !w.beyondBasics():
		return w.giveUp()
	case !w.within(a, sym.Primitive) || !w.within(b, sym.Primitive):
		return w.builtIn(n, "$0 "+op+" $1", converting(numeric|sym.Other, numeric), a, b)
	}
	return w.calculation(n, op, a, b)
}
