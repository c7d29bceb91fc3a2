package expr

import (
	"math"
	"slices"

	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

const (
	// maxFollowed is the longest list that the walk goes through item by item.
	maxFollowed = 256
	// maxFiltered is the longest that it filters by deciding on each item, which
	// can double the paths.
	maxFiltered = 6
)

func (w *walk) listMethod(n *Node, list sym.Value, name string, args []sym.Value) sym.Value {
	if name == "includes" && len(args) == 1 {
		return w.includes(n, list, args[0])
	}
	if !w.beyondBasics() {
		return sym.Value{}
	}
	items, listed := list.Items()
	listed = listed && len(items) <= maxFollowed
	if len(args) > 0 && isClosure(args[0]) && takesCallback(name, len(args)) {
		if listed {
			if v := w.iterate(list, items, name, args); w.state != gaveUp {
				return v
			}
			w.state, w.skipping = going, false
		}
		return w.overList(n, list, name, args)
	}
	if slices.ContainsFunc(args, isClosure) {
		return w.giveUp()
	}
	if listed {
		if v, ok := w.rearrange(items, name, args); ok {
			return v
		}
	}
	switch safe := w.allConvert(args); name {
	case "join":
		return w.callMethod(n, throwingUnless(anyText, safe && converts(w.path, list)), list, name, args)
	case "indexOf", "lastIndexOf":
		if w.allWithin(args, sym.Primitive) {
			return w.callMethod(n, anyPlace, list, name, args)
		}
	case "slice", "concat", "at", "toReversed":
		return w.partOfList(n, list, name, args)
	}
	return w.giveUp()
}

func takesCallback(method string, args int) bool {
	switch method {
	case "some", "every", "filter", "find", "findIndex", "map":
		return args == 1
	}
	return method == "reduce" && args == 2
}

// iterate follows a callback through a list whose length is known.
func (w *walk) iterate(list sym.Value, items []sym.Value, method string, args []sym.Value) sym.Value {
	c, _ := closureIn(args[0])
	last, undecided := args[len(args)-1], 0
	var results []sym.Value
	for i, item := range items {
		given := []sym.Value{item, sym.Of(float64(i)), list}
		if method == "reduce" {
			given = append([]sym.Value{last}, given...)
		}
		if last = w.follow(c, given...); w.state != going || isLocalFunction(last) {
			return w.giveUp()
		}
		switch results = append(results, last); {
		case method == "filter" && last.IsUnknown():
			if undecided++; undecided > maxFiltered {
				return w.giveUp()
			}
		case method == "every" && !w.decide(last):
			return sym.Of(false)
		case method == "some" && w.decide(last):
			return sym.Of(true)
		case method == "find" && w.decide(last):
			return item
		case method == "findIndex" && w.decide(last):
			return sym.Of(float64(i))
		}
	}
	switch method {
	case "reduce":
		return last
	case "map":
		return sym.List(results...)
	case "filter":
		var kept []sym.Value
		for i, passed := range results {
			if w.decide(passed) {
				kept = append(kept, items[i])
			}
		}
		return sym.List(kept...)
	case "find":
		return undefined
	case "findIndex":
		return sym.Of(-1.0)
	}
	return sym.Of(method == "every")
}

// rearrange evaluates the methods that only move a list's items.
func (w *walk) rearrange(items []sym.Value, method string, args []sym.Value) (v sym.Value, ok bool) {
	switch {
	case method == "join" && len(args) == 0:
		return w.join(items, sym.Of(",")), true
	case method == "join" && len(args) == 1 && w.within(args[0], sym.String):
		return w.join(items, args[0]), true
	case method == "concat":
		items = slices.Clone(items)
		for _, arg := range args {
			if more, ok := arg.Items(); ok {
				items = append(items, more...)
			} else if w.within(arg, sym.Primitive|sym.Object) {
				items = append(items, arg)
			} else {
				return v, false
			}
		}
		return sym.List(items...), true
	case method != "slice" && method != "at" || len(args) > 2:
		return v, false
	}
	size := float64(len(items))
	places := [2]float64{0, size}
	for i, arg := range args {
		if places[i], ok = known(arg).(float64); !ok || places[i] != math.Trunc(places[i]) {
			return v, false
		}
		if places[i] < 0 {
			places[i] += size
		}
	}
	from, to := min(max(places[0], 0), size), min(max(places[1], 0), size)
	switch {
	case method == "slice":
		return sym.List(slices.Clone(items[int(from):int(max(from, to))])...), true
	case from != places[0] || from == size:
		return undefined, true
	}
	return items[int(from)], true
}

func (w *walk) join(items []sym.Value, separator sym.Value) sym.Value {
	text := sym.Of("")
	for i, item := range items {
		if i > 0 {
			text = w.concat(text, separator)
		}
		switch {
		case w.path.Types(item)&sym.Nullish == 0:
			text = w.concat(text, w.text(item))
		case item.IsUnknown():
			text = w.concat(text, w.builtIn(nil, "[$0].join()", converting(sym.String, sym.String), item))
		}
	}
	return text
}

func (w *walk) includes(n *Node, list, wanted sym.Value) sym.Value {
	same := func(a, b value.Value) bool { return a == b || value.Same(a, b) }
	all, _ := known(list).(*value.Array)
	if x, ok := wanted.Known(); ok && all != nil && primitive(x) {
		return sym.Computed(slices.ContainsFunc(all.Items, func(item value.Value) bool { return same(item, x) }), list, wanted)
	}
	switch {
	case !w.beyondBasics():
		return sym.Value{}
	case all != nil && wanted.IsUnknown() && !slices.ContainsFunc(all.Items, func(item value.Value) bool { return !primitive(item) }):
		return w.path.Apply(w.described(n, amongOp(all.Items)), wanted, list)
	case w.within(wanted, sym.Primitive&^(sym.NaN|sym.Undefined)):
		found := w.listMethod(n, list, "some", []sym.Value{functionOf("item => item === $0", bindings{{"$0", wanted}})})
		if x, ok := found.Known(); ok {
			return sym.Computed(x, list, wanted)
		}
		return found
	case w.path != nil && !w.within(wanted, sym.Primitive):
		return w.path.Untracked("whether a list holds the very same object", sym.Boolean)
	}
	return w.callMethod(n, sym.OfType(sym.Boolean), list, "includes", []sym.Value{wanted})
}

// amongOp tells whether its first argument is one of some primitives, which the
// second lists.
func amongOp(members []value.Value) *sym.Op {
	if slices.Contains(members, value.Value(0.0)) {
		members = append(slices.Clip(members), 0.0, math.Copysign(0, -1))
	}
	inside, outside := sym.OneOf(members...), sym.AllBut(members...)
	op := sym.Func("among", "", sym.Boolean, func(v value.Value) value.Value { return inside.Has(v) })
	op.Exact, op.Hints = true, members
	op.Bound = func(p *sym.Path, args []sym.Value) sym.Domain {
		d := p.Domain(args[0])
		return sym.Booleans(!d.Meet(inside).Empty(), !d.Meet(outside).Empty())
	}
	op.Back = func(p *sym.Path, args []sym.Value, result sym.Domain) bool {
		return (result.Types != sym.True || p.Assume(args[0], inside)) && (result.Types != sym.False || p.Assume(args[0], outside))
	}
	return op
}
