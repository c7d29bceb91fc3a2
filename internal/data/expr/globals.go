package expr

import (
	"math"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/internal/data/sym"
)

// globalValue returns those of JavaScript's own names that the walk can hold.
func globalValue(name string) (sym.Value, bool) {
	switch name {
	case "NaN":
		return sym.Of(math.NaN()), true
	case "Infinity":
		return sym.Of(math.Inf(1)), true
	}
	return sym.Value{}, false
}

// callback evaluates an argument that a method is to call. Boolean, Number and
// String serve as functions of one item.
func (w *walk) callback(n *Node) sym.Value {
	if w.full && (n.Op == "Boolean" || n.Op == "Number" || n.Op == "String") && w.isFree(n) {
		return functionOf("x => "+n.Op+"(x)", nil)
	}
	return w.eval(n)
}

// functionOf returns a function that this package writes.
func functionOf(src string, env bindings) sym.Value {
	p := template(src)
	return sym.Of(&closure{p.Root, scope{program: p, env: &captured{env}}})
}

// callGlobal calls one of JavaScript's own functions, such as Number or Math.max.
func (w *walk) callGlobal(n *Node, name string, args []sym.Value) sym.Value {
	if !w.beyondBasics() {
		return sym.Value{}
	}
	if len(args) == 1 {
		if v, ok := w.conversion(n, name, args[0]); ok {
			return v
		}
	}
	var result sym.Domain
	switch function, isMath := strings.CutPrefix(name, "Math."); {
	case name == "Date.now" || name == "Math.random":
		return w.byChance(name)
	case isMath && w.allWithin(args, sym.Primitive) && calculates(function, len(args)):
		return w.calculation(n, function, args...)
	case isMath && isMathFunction(function), name == "Number", name == "parseInt", name == "parseFloat",
		name == "Number.parseInt", name == "Number.parseFloat", name == "Date.parse":
		result = converting(numeric, numeric)(w.path, args)
	case name == "String":
		result = converting(sym.String, sym.String)(w.path, args)
	case name == "isNaN", name == "isFinite":
		result = converting(sym.Boolean, sym.Boolean)(w.path, args)
	case name == "Number.isInteger", name == "Number.isSafeInteger", name == "Number.isFinite", name == "Number.isNaN":
		result = sym.OfType(sym.Boolean)
	case name == "encodeURIComponent", name == "encodeURI", name == "decodeURIComponent", name == "decodeURI":
		result = sym.OfType(sym.String | sym.Thrown)
	case name == "Object.hasOwn" && len(args) == 2:
		result = throwingUnless(sym.OfType(sym.Boolean), w.path.Types(args[0])&sym.Nullish == 0 && converts(w.path, args[1]))
	case (name == "Object.keys" || name == "Object.values" || name == "Object.entries") && len(args) == 1:
		return w.properties(n, name, args[0])
	case name == "JSON.stringify" && len(args) > 0 && w.allWithin(args[1:], sym.Primitive):
		if result = sym.OfType(sym.String | sym.Undefined | sym.Thrown); w.isData(args[0]) {
			result.Types = sym.String | w.path.Types(args[0])&sym.Undefined
		}
	case name == "console.log", name == "console.info", name == "console.warn", name == "console.error", name == "console.debug":
		return undefined
	default:
		return w.giveUp()
	}
	return w.builtIn(n, calling(name, 0, len(args)), giving(result), args...)
}

func isMathFunction(name string) bool {
	return slices.Contains(strings.Fields("abs ceil floor round trunc sign min max pow sqrt cbrt exp log log2 log10 hypot"), name)
}

// conversion evaluates the functions of one value for which there are rules.
func (w *walk) conversion(n *Node, name string, v sym.Value) (sym.Value, bool) {
	switch {
	case name == "Boolean":
		return w.not(w.not(v)), true
	case name == "Array.isArray" && (v.IsUnknown() || !isForeign(known(v))):
		return w.path.Apply(isArrayOp, v), true
	case name == "JSON.parse":
		if v = w.text(v); w.state != going {
			return v, true
		}
		parsed, err := w.path.ParseAnything(v, w.pos)
		if err != nil {
			return w.throw(nil), true
		}
		return parsed, true
	case name == "Number" && w.within(v, sym.Primitive):
		return w.number(n, v), true
	case name == "String" && w.within(v, sym.Primitive):
		return w.text(v), true
	}
	return v, false
}

func (w *walk) properties(n *Node, function string, object sym.Value) sym.Value {
	if w.is(object, sym.Nullish) {
		return w.throw(nil)
	}
	result := listOfText
	switch function {
	case "Object.values":
		result = sym.OfType(sym.Array)
	case "Object.entries":
		pair := sym.OfType(sym.Array)
		pair.Items = sym.Range{Min: 2, Max: 2}
		result = sym.ListOf(pair)
	}
	if keys, values, ok := object.Fields(); ok {
		items := make([]sym.Value, len(keys))
		for i, key := range keys {
			switch items[i] = sym.Computed(key, object); function {
			case "Object.values":
				items[i] = values[i]
			case "Object.entries":
				items[i] = sym.List(items[i], values[i])
			}
		}
		return sym.List(items...)
	}
	return w.builtIn(n, function+"($0)", giving(result), object)
}

func (w *walk) byChance(function string) sym.Value {
	if w.path == nil {
		return w.giveUp()
	}
	w.chance = true
	if function == "Date.now" {
		now := w.path.Fresh("the clock", sym.Number)
		const latest = 8.64e15 // that a Date can hold
		w.path.Assume(now, sym.Counting(sym.Range{Min: -latest, Max: latest}))
		return now
	}
	drawn := w.path.Fresh("a random number", sym.Number)
	w.path.Assume(drawn, sym.Between(sym.Range{Max: math.Nextafter(1, 0)}))
	return drawn
}

func (w *walk) allWithin(values []sym.Value, types sym.Types) bool {
	for _, v := range values {
		if !w.within(v, types) {
			return false
		}
	}
	return true
}

// isData reports whether a value is sure to hold nothing but arrays, objects and primitives.
func (w *walk) isData(v sym.Value) bool {
	switch x, ok := v.Known(); {
	case ok:
		return !contains(x, isForeign)
	case v.Kind() == sym.RecordKind, v.Kind() == sym.ListKind:
		for _, part := range v.Parts() {
			if !w.isData(part) {
				return false
			}
		}
		return true
	}
	return w.within(v, sym.Primitive) || plainData(w.path.Domain(v))
}
