package expr

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rehearse/rehearse/internal/data/sym"
)

// overList evaluates a method with a callback as one operation on the whole list.
func (w *walk) overList(n *Node, list sym.Value, method string, args []sym.Value) sym.Value {
	if slices.ContainsFunc(args[1:], isClosure) {
		return w.giveUp()
	}
	code, pc := calling("$0."+method, 1, len(args)), w.parcelOfValues(append([]sym.Value{list}, args...)...)
	if pc.obstacle() != "" || pc.allKnown() || pc.has(takesChance) || pc.needsIdentity() {
		return w.operate(n, pc, template(code), code+pc.spell(nil, nil), anything)
	}
	c, _ := closureIn(args[0])
	var result sym.Domain
	var safe bool
	switch method {
	case "reduce":
		result, safe = w.foldTypically(c, list, args[1])
	case "map":
		result, safe = w.callTypically(c, list)
		result = sym.ListOf(result.Join(itemOf(w.path, list).Only(sym.Undefined))) // a hole stays one
	case "findIndex":
		_, safe = w.callTypically(c, list)
		result = anyPlace
	default:
		return w.test(n, pc, c, method)
	}
	op := w.operation(n, pc, template(code), code+pc.spell(nil, nil), anything.Types)
	if method == "map" {
		op.Result, op.Bound, op.Back = sym.Array|sym.Thrown, boundSameLength, backAtLeastAsLong
	}
	return w.assuming(op, pc.args, throwingUnless(result, safe))
}

// assuming applies an operation whose result has been shown to lie in a domain.
// That depends on the facts, so it is kept as one, and is no part of the term.
func (w *walk) assuming(op *sym.Op, args []sym.Value, d sym.Domain) sym.Value {
	v := w.path.Apply(op, args...)
	if !w.path.Assume(v, d) {
		return w.giveUp()
	}
	if w.is(v, sym.Thrown) {
		return w.throw(nil)
	}
	return v
}

// test evaluates some, every, filter and find by way of one term, the items that
// pass, so that a decision on any of them settles the others.
func (w *walk) test(n *Node, pc *parcel, c closure, method string) sym.Value {
	verdicts, safe := w.callTypically(c, pc.args[0])
	name, negated := pc.spellTest(nil, nil, pc.captures[1].function)
	wanted := method != "every"
	operation := func(method string, result sym.Types) *sym.Op {
		code := fmt.Sprintf("$0.%s((item, i, all) => !$1(item, i, all) !== %t)", method, wanted)
		return w.operation(n, pc, template(code), fmt.Sprint(method, " ", wanted != negated, name), result|sym.Thrown)
	}
	if method == "find" && itemOf(w.path, pc.args[0]).Types&sym.Undefined != 0 {
		safe = false // it looks at holes, which filter skips
	}
	var some sym.Value
	switch {
	case safe || method == "filter":
		op, d := operation("filter", sym.Array), throwingUnless(sym.OfType(sym.Array), safe)
		op.Bound, op.Back = boundSelection, backAtLeastAsLong
		if safe && verdicts.Types == sym.Booleans(!wanted, wanted).Types {
			d.Items.Max = 0
		}
		passed := w.assuming(op, pc.args, d)
		if method == "filter" || w.state != going {
			return passed
		}
		if some = w.path.Less(sym.Of(0.0), sym.Field(passed, "length")); method != "find" {
			break
		}
		if w.decide(some) {
			return sym.Field(passed, "0")
		}
		return undefined
	case method == "find": // it may stop before the item that throws
		return w.try(operation("find", sym.AnyValue), pc.args)
	default:
		op := operation("some", sym.Boolean)
		op.Back = func(p *sym.Path, args []sym.Value, result sym.Domain) bool {
			return result.Types&sym.False != 0 || p.Assume(args[0], atLeast(1))
		}
		some = w.try(op, pc.args)
	}
	if method == "every" {
		return w.not(some)
	}
	return some
}

func atLeast(items float64) sym.Domain {
	d := sym.OfType(sym.AnyValue)
	d.Items.Min = items
	return d
}

// boundSelection is the rule for some of the items of the first argument.
func boundSelection(p *sym.Path, args []sym.Value) sym.Domain {
	from := p.Domain(args[0])
	d := sym.ListOf(itemOf(p, args[0]))
	d.Items.Max, d.Data = from.Items.Max, from.Data
	return throwingUnless(d, from.Items.Max == 0)
}

func boundSameLength(p *sym.Path, args []sym.Value) sym.Domain {
	d := sym.OfType(sym.Array)
	d.Items = p.Domain(args[0]).Items
	return throwingUnless(d, d.Items.Max == 0)
}

func backAtLeastAsLong(p *sym.Path, args []sym.Value, result sym.Domain) bool {
	return result.Types != sym.Array || p.Assume(args[0], atLeast(result.Items.Min))
}

// itemOf returns what any item of a list may be.
func itemOf(p *sym.Path, list sym.Value) (d sym.Domain) {
	items, ok := list.Items()
	if !ok {
		return p.Domain(list).Item()
	}
	for _, item := range items {
		d = d.Join(p.Domain(item))
	}
	return d
}

// partOfList evaluates slice, concat, at or toReversed.
func (w *walk) partOfList(n *Node, list sym.Value, method string, args []sym.Value) sym.Value {
	code, pc := calling("$0."+method, 1, len(args)), w.parcelOfValues(append([]sym.Value{list}, args...)...)
	if pc.obstacle() != "" || pc.allKnown() || method != "concat" && !w.allConvert(args) {
		return w.operate(n, pc, template(code), code, anything)
	}
	op := w.operation(n, pc, template(code), "list "+code, sym.Array)
	switch op.Bound = boundSelection; method {
	case "at":
		op.Result = sym.AnyValue
		op.Bound = func(p *sym.Path, args []sym.Value) sym.Domain {
			return itemOf(p, args[0]).Join(sym.OfType(sym.Undefined))
		}
	case "concat":
		op.Bound = func(p *sym.Path, args []sym.Value) sym.Domain {
			var item sym.Domain
			for _, arg := range args {
				if item = item.Join(p.Domain(arg).Without(sym.Array)); p.Types(arg)&sym.Array != 0 {
					item = item.Join(itemOf(p, arg))
				}
			}
			return sym.ListOf(item)
		}
	}
	return w.try(op, pc.args)
}

// typical returns a value of which nothing is known but a domain.
func (w *walk) typical(name string, d sym.Domain) sym.Value {
	op := &sym.Op{Name: "typical", Result: sym.AnyValue, Bound: giving(d)}
	return w.path.Apply(op, w.path.Fresh("a typical "+name, sym.Number))
}

// callTypically returns all that a callback can give for an item of a list, and
// whether it is sure not to throw. An accumulator is passed before the item.
func (w *walk) callTypically(c closure, list sym.Value, accumulator ...sym.Domain) (result sym.Domain, safe bool) {
	item, place := itemOf(w.path, list), anyPlace.Meet(sym.AllBut(-1.0))
	safe = true
	complete := w.path.EachCase(func() bool {
		var args []sym.Value
		for _, d := range accumulator {
			args = append(args, w.typical("sum", d))
		}
		v := w.follow(c, append(args, w.typical("item", item), w.typical("place", place), list)...)
		switch stopped := w.path.Stopped(); {
		case errors.Is(stopped, sym.ErrImpossible):
		case stopped != nil, w.state == gaveUp:
			result, safe = sym.OfType(sym.AnyValue), false
		case w.state == threw:
			safe = false
		default:
			result = result.Join(w.path.Domain(v))
		}
		w.state, w.thrown, w.skipping = going, nil, false
		return true
	})
	if !complete {
		return sym.OfType(sym.AnyValue), false
	}
	return result, safe
}

// foldTypically finds sorts that hold reduce's first value and every later one.
func (w *walk) foldTypically(c closure, list, first sym.Value) (sym.Domain, bool) {
	for types := w.path.Types(first); ; {
		next, safe := w.callTypically(c, list, sym.OfType(types))
		if next.Types.Within(types) {
			return sym.OfType(types), safe
		}
		types |= next.Types
	}
}
