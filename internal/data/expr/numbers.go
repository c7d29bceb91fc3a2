package expr

import (
	"math"
	"slices"
	"sort"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

var (
	infinity  = math.Inf(1)
	anyNumber = sym.OfType(numeric)
)

// number returns +v for a primitive.
func (w *walk) number(n *Node, v sym.Value) sym.Value {
	if w.within(v, numeric) {
		return v
	}
	if w.within(v, sym.Boolean|sym.Null) {
		return w.builtIn(n, "+$0", giving(sym.Counting(sym.Range{Max: 1})), v)
	}
	return w.builtIn(n, "+$0", giving(anyNumber), v)
}

// calculates reports whether [walk.calculation] knows one of Math's functions.
func calculates(function string, args int) bool {
	switch function {
	case "round", "floor", "ceil", "trunc", "abs":
		return args == 1
	case "min", "max":
		return args > 0
	}
	return false
}

// calculate returns the result of an operator, or of one of Math's functions,
// which ignores y if it takes one number.
func calculate(op string, x, y float64) float64 {
	switch op {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	case "/":
		return x / y
	case "%":
		return math.Mod(x, y)
	case "min":
		return min(x, y)
	case "max":
		return max(x, y)
	case "abs":
		return math.Abs(x)
	case "ceil":
		return math.Ceil(x)
	case "trunc":
		return math.Trunc(x)
	case "round":
		if x-math.Floor(x) >= 0.5 {
			return math.Ceil(x)
		}
	}
	return math.Floor(x)
}

// calculation applies [calculate] to primitives, from left to right.
func (w *walk) calculation(n *Node, op string, args ...sym.Value) sym.Value {
	result := w.number(n, args[0])
	if len(args) == 1 && op != "min" && op != "max" {
		args = append(args, sym.Of(0.0))
	}
	for _, arg := range args[1:] {
		if arg = w.number(n, arg); w.state != going {
			break
		}
		result = w.path.Apply(w.described(n, &sym.Op{
			Name: "number " + op, Result: numeric,
			Hints: lists.Filter([]value.Value{known(result), known(arg)}, func(v value.Value) bool { return v != nil }),
			Apply: func(args []value.Value) (value.Value, error) {
				x, aNumber := args[0].(float64)
				y, bNumber := args[1].(float64)
				if !aNumber || !bNumber {
					return nil, sym.ErrCannotTell
				}
				return calculate(op, x, y), nil
			},
			Bound: func(p *sym.Path, args []sym.Value) sym.Domain {
				return boundCalculation(op, p.Domain(args[0]), p.Domain(args[1]))
			},
			Back: func(p *sym.Path, args []sym.Value, result sym.Domain) bool {
				return backCalculation(p, op, args, result)
			},
		}), result, arg)
	}
	return result
}

// boundCalculation relies on rounding's keeping order: where the exact result is
// greatest at a corner of the two ranges, so is the rounded one.
func boundCalculation(op string, a, b sym.Domain) sym.Domain {
	if !(a.Types | b.Types).Within(numeric) {
		return anyNumber
	}
	if a.Types&b.Types&sym.Number == 0 {
		return sym.OfType(sym.NaN)
	}
	x, y := a.Numbers.Range, b.Numbers.Range
	hasZero := func(r sym.Range) bool { return r.Min <= 0 && 0 <= r.Max }
	size := func(r sym.Range) float64 { return max(-r.Min, r.Max) }
	corners := []float64{calculate(op, x.Min, y.Min), calculate(op, x.Min, y.Max), calculate(op, x.Max, y.Min), calculate(op, x.Max, y.Max)}
	whole, nan := a.Numbers.Whole && b.Numbers.Whole, (a.Types|b.Types)&sym.NaN != 0
	switch op {
	case "*":
		nan = nan || hasZero(x) && size(y) == infinity || hasZero(y) && size(x) == infinity
	case "/":
		if whole = false; hasZero(y) {
			return anyNumber
		}
	case "%":
		nan = nan || hasZero(y) || size(x) == infinity
		corners = []float64{max(min(x.Min, 0), -size(y)), min(max(x.Max, 0), size(y))}
	case "abs":
		if hasZero(x) {
			corners = append(corners, 0)
		}
	case "round", "floor", "ceil", "trunc":
		whole = true
	}
	if slices.ContainsFunc(corners, math.IsNaN) {
		return anyNumber
	}
	d := sym.OfType(sym.Number)
	d.Numbers.Whole = whole
	if d = d.Meet(sym.Between(sym.Range{Min: slices.Min(corners), Max: slices.Max(corners)})); nan {
		d.Types |= sym.NaN
	}
	return d
}

// backCalculation narrows the one unknown operand, if the result only ever rises
// or only ever falls with it.
func backCalculation(p *sym.Path, op string, args []sym.Value, result sym.Domain) bool {
	unknown := slices.IndexFunc(args, sym.Value.IsUnknown)
	c, ok := known(args[1-unknown]).(float64)
	if !ok || math.IsNaN(c) || math.IsInf(c, 0) || op == "%" || op == "/" && unknown == 1 || (op == "*" || op == "/") && c == 0 {
		return true
	}
	f := func(x float64) float64 {
		if unknown == 0 {
			return calculate(op, x, c)
		}
		return calculate(op, c, x)
	}
	d, wanted := sym.OfType(sym.AnyValue&^numeric|result.Types&sym.NaN), result.Numbers.Range
	switch {
	case result.Types&sym.Number == 0:
		return p.Assume(args[unknown], d)
	case op == "abs":
		return p.Assume(args[0], d.Join(sym.Between(sym.Range{Min: -wanted.Max, Max: wanted.Max})))
	case f(-infinity) > f(infinity):
		falling := f
		f, wanted = func(x float64) float64 { return -falling(x) }, sym.Range{Min: -wanted.Max, Max: -wanted.Min}
	}
	low := leastNumber(func(x float64) bool { return f(x) >= wanted.Min })
	high := -leastNumber(func(x float64) bool { return f(-x) <= wanted.Max })
	return p.Assume(args[unknown], d.Join(sym.Between(sym.Range{Min: low, Max: high})))
}

// leastNumber returns the least number that passes a test which all greater ones
// pass, or infinity.
func leastNumber(passes func(float64) bool) float64 {
	positives := int(math.Float64bits(infinity)) // whose bits are in their own order
	nth := func(i int) float64 { return math.Float64frombits(uint64(i)) }
	if passes(0) {
		return -nth(sort.Search(positives+1, func(i int) bool { return !passes(-nth(i)) }) - 1)
	}
	return nth(sort.Search(positives, func(i int) bool { return passes(nth(i)) }))
}
