package expr

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/value"
)

func (w *walk) unary(n *Node) result {
	if n.Op == "typeof" && !w.gaveUp && w.unbound(n.Kids[0]) {
		return result{value: "undefined"}
	}
	r := w.eval(n.Kids[0])
	if n.Op == "!" {
		return result{value: !value.Truthy(r.value), taint: w.tracker.Test(r.taint), state: r.state}
	}
	if _, foreign := r.value.(value.Foreign); r.state != known || foreign {
		return w.giveUp(r.taint)
	}
	switch number, isNumber := r.value.(float64); {
	case n.Op == "typeof":
		// The search tries each type that a schema allows, and absence.
		return result{value: value.TypeOf(r.value), taint: w.tracker.Compare(r.taint, nil, false, w.pos)}
	case n.Op == "-" && isNumber:
		return result{value: -number, taint: w.tracker.Derive(r.taint)}
	}
	return w.giveUp(r.taint)
}

func (w *walk) binary(n *Node) result {
	if n.Op == "&&" || n.Op == "||" || n.Op == "??" {
		return w.logical(n)
	}
	a, b := w.eval(n.Kids[0]), w.eval(n.Kids[1])
	switch n.Op {
	case "===", "!==", "==", "!=":
		return w.compare(n.Op, a, b, len(n.Op) == 2 && !sameType(a.value, b.value))
	case "<", "<=", ">", ">=":
		return w.compare(n.Op, a, b, true)
	}
	_, aText := a.value.(string)
	_, bText := b.value.(string)
	if n.Op == "+" && (aText || bText) {
		return w.concat(a, b)
	}
	x, aNumber := a.value.(float64)
	y, bNumber := b.value.(float64)
	if a.state == known && b.state == known && aNumber && bNumber {
		if v, ok := arithmetic(n.Op, x, y); ok {
			return result{value: v, taint: w.tracker.Derive(a.taint, b.taint)}
		}
	}
	return w.giveUp(a.taint, b.taint)
}

func arithmetic(op string, x, y float64) (float64, bool) {
	switch op {
	case "+":
		return x + y, true
	case "-":
		return x - y, true
	case "*":
		return x * y, true
	case "/":
		return x / y, true
	case "%":
		return math.Mod(x, y), true
	}
	return 0, false
}

func (w *walk) logical(n *Node) result {
	left := w.eval(n.Kids[0])
	var choice *origin.Taint
	var decided bool
	if n.Op == "??" {
		choice, decided = w.tracker.Compare(left.taint, nil, false, w.pos), !value.Nullish(left.value)
	} else {
		choice, decided = w.tracker.Test(left.taint), value.Truthy(left.value) == (n.Op == "||")
	}
	switch {
	case left.state != known:
		return w.opaque(left.taint.Deciding(), n.Kids[1:])
	case decided:
		return left
	}
	return w.chosen(w.eval(n.Kids[1]), choice)
}

// sameType reports whether == compares two values without converting either.
func sameType(a, b value.Value) bool {
	return value.Nullish(a) || value.Nullish(b) || primitive(a) && value.TypeOf(a) == value.TypeOf(b)
}

// compare evaluates an equality or an ordering. converts is set where more
// than the identity of the operands can matter.
func (w *walk) compare(op string, a, b result, converts bool) result {
	var r result
	switch {
	case b.state == known && b.taint == nil && primitive(b.value):
		r.taint = w.tracker.Compare(a.taint, b.value, converts, w.pos)
	case a.state == known && a.taint == nil && primitive(a.value):
		r.taint = w.tracker.Compare(b.taint, a.value, converts, w.pos)
	default:
		r.taint = w.tracker.Derive(a.taint, b.taint)
	}
	var ok bool
	if r.value, ok = w.relate(op, a.value, b.value); !ok || a.state != known || b.state != known {
		w.gaveUp, r.state = true, unknown
	}
	return r
}

func (w *walk) relate(op string, a, b value.Value) (holds, ok bool) {
	switch op {
	case "===", "!==":
		// Once JavaScript has changed an object, a view of it is not the object.
		return (a == b) == (op == "==="), primitive(a) || primitive(b) || !w.realm.stateful
	case "==", "!=":
		return (a == b || value.Nullish(a) && value.Nullish(b)) == (op == "=="), sameType(a, b)
	}
	x, aNumber := a.(float64)
	y, bNumber := b.(float64)
	if !aNumber || !bNumber {
		s, aText := a.(string)
		t, bText := b.(string)
		if !aText || !bText {
			return false, false
		}
		x, y = float64(value.CompareStrings(s, t)), 0
	}
	switch op {
	case "<":
		return x < y, true
	case "<=":
		return x <= y, true
	case ">":
		return x > y, true
	}
	return x >= y, true
}

func (w *walk) concat(a, b result) result {
	if a.state == known && b.state == known && primitive(a.value) && primitive(b.value) {
		// Two halves of a surrogate pair would have to be joined.
		if left, right := value.String(a.value), value.String(b.value); len(left)+len(right) <= w.room(maxText) && !strings.HasPrefix(right, "\xed") {
			return result{value: left + right, taint: origin.Join(a.taint, b.taint)}
		}
	}
	return w.giveUp(a.taint, b.taint)
}

func (w *walk) call(n *Node) result {
	callee, method := n.Kids[0], ""
	if callee.Kind == Member {
		callee, method = callee.Kids[0], callee.Op
	}
	if method == "" {
		if c, ok := w.callable(callee); ok {
			return w.callHelper(c, n.Kids[1:])
		}
	}
	target := w.eval(callee)
	if target.state == skipped {
		return target
	}
	if r, ok := w.iterate(target, method, n.Kids[1:]); ok {
		return r
	}
	function, isFunc := target.value.(*Func)
	if len(n.Kids) > 3 || target.state != known || (method == "") != isFunc {
		return w.opaque(target.taint, n.Kids[1:])
	}
	var args [2]result
	for i, kid := range n.Kids[1:] {
		args[i] = w.eval(kid)
	}
	if args[0].state != known || args[1].state != known {
		return w.giveUp(target.taint, args[0].taint, args[1].taint)
	}
	if !isFunc {
		return w.method(target, method, args[:len(n.Kids)-1])
	}
	v, taint, err := function.Call([]value.Value{args[0].value, args[1].value}[:len(n.Kids)-1], n.Path)
	if err != nil {
		return w.throw(nil, "%v", err)
	}
	return w.chosen(result{value: v, taint: taint}, w.tracker.Derive(args[0].taint, args[1].taint))
}

// method evaluates the few built-in methods that conditions mostly use.
func (w *walk) method(receiver result, name string, args []result) result {
	text, isText := receiver.value.(string)
	if isText && name == "trim" && len(args) == 0 {
		w.trimmed = w.trimmed || receiver.taint != nil
		return result{value: value.TrimSpace(text), taint: origin.Join(receiver.taint, nil)}
	}
	taint := receiver.taint
	if list, ok := receiver.value.(*value.Array); ok && name == "join" && taint != nil && taint.Itemized() {
		return w.join(list, taint, args)
	}
	if len(args) == 1 {
		if list, ok := receiver.value.(*value.Array); ok && name == "includes" && primitive(args[0].value) {
			return w.includes(list, receiver.taint, args[0])
		}
		if needle, ok := args[0].value.(string); ok && isText && utf8.ValidString(needle) {
			if found, ok := search(name, text, needle); ok {
				return result{value: found, taint: w.tracker.Search(receiver.taint, needle, args[0].taint, w.pos)}
			}
		}
	}
	for _, arg := range args {
		taint = w.tracker.Derive(taint, arg.taint)
	}
	return w.giveUp(taint)
}

func search(method, text, needle string) (found, ok bool) {
	switch method {
	case "includes":
		return strings.Contains(text, needle), true
	case "startsWith":
		return strings.HasPrefix(text, needle), true
	case "endsWith":
		return strings.HasSuffix(text, needle), true
	}
	return false, false
}

func (w *walk) includes(list *value.Array, taint *origin.Taint, wanted result) result {
	found := slices.ContainsFunc(list.Items, func(v value.Value) bool { return v == wanted.value || value.Same(v, wanted.value) })
	if taint != nil && wanted.taint == nil {
		return result{value: found, taint: w.tracker.Includes(taint, wanted.value, w.pos)}
	}
	if taint != nil {
		return result{value: found, taint: w.tracker.Derive(taint, wanted.taint)}
	}
	for _, v := range list.Items {
		if primitive(v) {
			taint = w.tracker.Derive(taint, w.tracker.Compare(wanted.taint, v, false, w.pos))
		}
	}
	return result{value: found, taint: taint}
}
