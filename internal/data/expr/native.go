package expr

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/dop251/goja"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A walk evaluates one program natively. It has no side effects, so goja can
// start over wherever it gives up.
//
// A basic walk gives up at whatever needs goja. A full one goes on, for the sake
// of unknowns and of sources: it follows functions, and has goja do each built-in
// as an operation of its own.
type walk struct {
	scope
	ctx   context.Context // for a full walk
	realm *Realm
	path  *sym.Path // nil if all is known
	pos   source.Pos
	full  bool

	state    state
	thrown   *Error // if it is known what was thrown
	skipping bool   // an optional chain has met null or undefined
	chance   bool   // it has read the clock or drawn a number
	metMore  bool   // it has met what may be more than data; see [walk.doubting]
	output   sym.Value
	calls    int
	built    int     // bytes of long texts
	stopped  bool    // goja has been stopped or has refused, so trying a larger piece is no use
	open     []*Node // the functions that it is in
	scratch  *Realm  // for operations on known values
}

type state uint8

const (
	going state = iota
	gaveUp
	threw
)

func (w *walk) giveUp() sym.Value {
	if w.state == going {
		w.state = gaveUp
	}
	return sym.Value{}
}

func (w *walk) throw(e *Error) sym.Value {
	if w.state == going {
		w.state, w.thrown = threw, e
	}
	return sym.Value{}
}

// beyondBasics reports whether the walk may go on where a basic one gives up.
func (w *walk) beyondBasics() bool {
	if !w.full || w.realm.altered {
		w.giveUp()
	} else if _, err := w.program.compiled(); err != nil {
		w.giveUp()
	}
	return w.state == going
}

func (w *walk) decide(condition sym.Value) bool { return w.path.Decide(condition, w.pos) }

func (w *walk) is(v sym.Value, types sym.Types) bool { return w.path.Is(v, types, w.pos) }

// within reports whether a value is sure to be of some sorts.
func (w *walk) within(v sym.Value, types sym.Types) bool { return w.path.Types(v).Within(types) }

// known returns a known value, and nil for an unknown one.
func known(v sym.Value) value.Value {
	x, _ := v.Known()
	return x
}

func primitive(v value.Value) bool {
	switch v.(type) {
	case nil, value.Undefined, bool, float64, string:
		return true
	}
	return false
}

// eval returns a node's value, which means nothing unless the walk is still going.
func (w *walk) eval(n *Node) sym.Value {
	if w.state != going {
		return sym.Value{}
	}
	v := w.node(n)
	if w.state == gaveUp {
		v = w.retry(n)
	}
	if w.path != nil && w.path.WordingCounts {
		w.metMore = w.metMore || w.mayBeMore(v)
	}
	return v
}

// retry takes a node at which the walk has given up as one operation, if it can.
func (w *walk) retry(n *Node) sym.Value {
	if !w.full || w.stopped || !standsAlone(n) || w.path.Stopped() != nil {
		return sym.Value{}
	}
	w.state, w.skipping = going, false
	return w.opaque(n)
}

// standsAlone reports whether a node can be evaluated apart from its parent, and
// is worth it.
func standsAlone(n *Node) bool {
	for link := n; link.Kind == Member || link.Kind == Index || link.Kind == Call || link.Kind == Optional; link = link.Kids[0] {
		if link.Kind == Optional {
			return false
		}
	}
	return n.Kind != Name && n.function == nil
}

func (w *walk) node(n *Node) sym.Value {
	switch n.Kind {
	case Literal:
		return sym.Of(n.Value)
	case Name:
		return w.name(n)
	case Member:
		return w.field(w.eval(n.Kids[0]), n.Op)
	case Index:
		return w.index(n)
	case Optional:
		v := w.eval(n.Kids[0])
		w.skipping = w.skipping || w.state == going && w.is(v, sym.Nullish)
		return v
	case Chain:
		v := w.eval(n.Kids[0])
		if w.skipping {
			v, w.skipping = undefined, false
		}
		return v
	case Call:
		return w.call(n)
	case Unary:
		return w.unary(n)
	case Binary:
		return w.binary(n)
	case Conditional:
		if test := w.eval(n.Kids[0]); w.state == going && w.decide(test) {
			return w.eval(n.Kids[1])
		}
		return w.eval(n.Kids[2])
	case Object:
		return w.object(n)
	case Array:
		if items := w.list(n.Kids); w.state == going && !slices.ContainsFunc(items, isLocalFunction) {
			return sym.List(items...)
		}
	case Template:
		text := sym.Of("")
		for _, kid := range n.Kids {
			text = w.concat(text, w.text(w.eval(kid)))
		}
		return text
	default:
		if n.function != nil && w.beyondBasics() {
			return sym.Of(&closure{n, w.scope})
		}
		if n.regexp != nil && w.beyondBasics() {
			return sym.Of(new(*n.regexp))
		}
	}
	return w.giveUp()
}

func (w *walk) name(n *Node) sym.Value {
	v, found, ready := w.resolve(n.Op, n.Path)
	switch {
	case ready:
		return w.realm.Current(v)
	case found:
	case n.Op == "undefined":
		return undefined
	case !w.beyondBasics():
	case w.unbound(n):
		return w.throw(notDefined(n.Op))
	default:
		if v, ok := globalValue(n.Op); ok {
			return v
		}
	}
	return w.giveUp()
}

// unbound reports whether it is sure that nothing defines a name.
func (w *walk) unbound(n *Node) bool {
	return w.isFree(n) && !IsGlobal(n.Op) && !w.program.declared[n.Op]
}

// isFree reports whether a node is a name that only JavaScript itself may define.
func (w *walk) isFree(n *Node) bool {
	if n.Kind != Name {
		return false
	}
	_, found, _ := w.resolve(n.Op, n.Path)
	return !found
}

// builtIn holds, for every property that plain data has from a prototype, the
// sorts that have it.
var builtIn = sync.OnceValue(func() map[string]sym.Types {
	names, vm := map[string]sym.Types{}, goja.New()
	classes := map[string]sym.Types{"Object": sym.AnyValue, "Array": sym.Array, "String": sym.String, "Number": sym.Number | sym.NaN, "Boolean": sym.Boolean}
	for class, sorts := range classes {
		for _, name := range vm.Get(class).ToObject(vm).Get("prototype").ToObject(vm).GetOwnPropertyNames() {
			names[name] |= sorts
		}
	}
	delete(names, "length")
	return names
})

func (w *walk) field(base sym.Value, name string) sym.Value {
	if w.state != going || w.skipping {
		return base
	}
	v, ok := base.Known()
	if o, isObject := v.(*value.Object); isObject {
		if _, has := o.Get(name); has {
			return sym.Field(base, name)
		}
	} else if base.Kind() == sym.RecordKind && slices.Contains(base.Keys(), name) {
		return sym.Field(base, name)
	}
	if w.is(base, sym.Nullish) {
		if !ok {
			return w.throw(nil)
		}
		return w.throw(&Error{Message: fmt.Sprintf("Cannot read properties of %s (reading '%s')", value.String(v), name)})
	}
	types := w.path.Types(base)
	switch {
	case ok && types&sym.Other != 0, isClosure(base), types&builtIn()[name] != 0:
		return w.giveUp()
	case OfAMatch(name) && types&sym.Array != 0 && !base.IsQuote():
		return w.giveUp()
	}
	return w.path.Get(base, name, w.pos)
}

func (w *walk) index(n *Node) sym.Value {
	base := w.eval(n.Kids[0])
	if w.skipping {
		return base
	}
	key := w.eval(n.Kids[1])
	if w.state != going {
		return key
	}
	if key.IsUnknown() {
		// A name that is spelt by a response is no part of the value that it picks.
		key, _ = w.path.Split(key, w.pos)
	}
	if k, ok := key.Known(); ok && primitive(k) {
		v := w.field(base, value.String(k))
		if w.thrown != nil && key.Source() != 0 {
			w.thrown.cause = &sym.Error{Message: sym.Computed(w.thrown.Message, key)}
		}
		return v
	}
	return w.pick(n, base, key)
}

func (w *walk) object(n *Node) sym.Value {
	keys, values := make([]string, 0, len(n.Kids)), make([]sym.Value, 0, len(n.Kids))
	var beneath *sym.Value
	for _, kid := range n.Kids {
		v := w.eval(kid.Kids[0])
		switch {
		case w.state != going || isLocalFunction(v):
			return w.giveUp()
		case kid.Kind == Property && w.path.Types(v)&sym.Other != 0 && methodNames()[kid.Op]:
			return w.giveUp() // see falseMethod
		case kid.Kind == Property:
			keys, values = append(keys, kid.Op), append(values, v)
		case w.is(v, sym.Nullish):
		default:
			if inner, fields, ok := v.Fields(); ok {
				keys, values = append(keys, inner...), append(values, fields...)
			} else if len(keys) == 0 && beneath == nil && v.IsUnknown() && w.within(v, sym.Object) {
				beneath = new(v)
			} else {
				return w.giveUp()
			}
		}
	}
	record := sym.Record(keys, values)
	if beneath == nil {
		return record
	}
	keys, values, _ = record.Fields()
	return sym.Overlay(*beneath, keys, values)
}

// list evaluates the items of an array, or the arguments of a call.
func (w *walk) list(nodes []*Node) []sym.Value {
	items := make([]sym.Value, 0, len(nodes))
	for _, n := range nodes {
		if n.Kind != Spread {
			items = append(items, w.eval(n))
		} else if spread, ok := w.eval(n.Kids[0]).Items(); ok && len(items)+len(spread) <= maxItems/4 {
			items = append(items, spread...)
		} else {
			w.giveUp()
		}
	}
	return items
}
