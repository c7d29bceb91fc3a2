package expr

import (
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/dop251/goja"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A result is what the native path knows of a node. Where it cannot tell the
// value, the taint still covers everything that the value may depend on.
type result struct {
	value value.Value
	taint *origin.Taint
	state state
}

type state uint8

const (
	known   state = iota
	unknown       // only goja can tell
	skipped       // an optional chain met null or undefined
)

// A walk evaluates one program natively. It has no side effects, so goja can
// start over wherever it gives up.
type walk struct {
	realm   *Realm
	tracker *origin.Tracker
	program *Program
	env     Env
	pos     source.Pos
	consts  []constant // a block's declarations so far
	params  []constant // of the functions that it is going through
	// calls counts those functions, and depth the ones that it is inside.
	calls, depth int
	trimmed      bool // it has trimmed text from a reply
	// thrown is the first error. It stands only if nothing before it was unknown.
	thrown *Error
	// doomed is set if it gave up at a name that nothing defines, where goja will throw.
	doomed  bool
	gaveUp  bool
	catches bool // the program may have a catch clause
}

type constant struct {
	name string
	result
}

func (w *walk) giveUp(inputs ...*origin.Taint) result {
	w.gaveUp = true
	return result{taint: w.tracker.Derive(inputs...), state: unknown}
}

func (w *walk) throw(taint *origin.Taint, format string, args ...any) result {
	if !w.gaveUp {
		w.thrown = &Error{Message: fmt.Sprintf(format, args...)}
	}
	w.gaveUp = true
	return result{taint: taint.Deciding(), state: unknown}
}

func (w *walk) eval(n *Node) result {
	if w.gaveUp && w.tracker == nil {
		return result{state: unknown}
	}
	switch n.Kind {
	case Literal:
		return result{value: n.Value}
	case Name:
		return w.name(n)
	case Member:
		return w.field(w.eval(n.Kids[0]), n.Op)
	case Index:
		return w.index(n)
	case Optional:
		r := w.eval(n.Kids[0])
		if r.state == known && value.Nullish(r.value) {
			r.state = skipped
		}
		return r
	case Chain:
		r := w.eval(n.Kids[0])
		if r.state == skipped {
			return result{value: value.Undefined{}, taint: w.tracker.Compare(r.taint, nil, false, w.pos)}
		}
		return r
	case Call:
		return w.call(n)
	case Unary:
		return w.unary(n)
	case Binary:
		return w.binary(n)
	case Conditional:
		return w.conditional(n)
	case Object:
		return w.object(n)
	case Array:
		return w.array(n)
	case Template:
		return w.template(n)
	}
	params := w.params
	w.hide(n.changes)
	r := w.opaque(nil, n.Kids)
	w.params = params
	return r
}

// opaque gives up on something computed from the nodes.
func (w *walk) opaque(taint *origin.Taint, nodes []*Node) result {
	w.gaveUp = true
	for _, n := range nodes {
		switch used := w.eval(n).taint; n.role {
		case tested:
			taint = w.tracker.Derive(taint, w.tracker.Test(used).Deciding())
		case switched:
			taint = w.tracker.Derive(taint, used.Deciding())
		case thrown: // only a catch could make anything of it
			if w.catches {
				taint = w.tracker.Derive(taint, used)
			}
		default:
			taint = w.tracker.Derive(taint, used)
		}
	}
	return w.giveUp(taint)
}

func (w *walk) name(n *Node) result {
	for _, param := range slices.Backward(w.params) {
		if param.name == n.Op {
			return param.result
		}
	}
	for _, c := range w.consts {
		// A later statement can change an object, but not a primitive.
		if c.name == n.Op && (!w.gaveUp || c.state == known && primitive(c.value) && !w.program.redeclared[n.Op]) {
			return c.result
		}
	}
	v, taint, ok := w.env.Lookup(n.Op, n.Path)
	if w.program.declared[n.Op] {
		// It may be a parameter that hides a binding or a constant, or one of those.
		for _, c := range w.consts {
			if c.name == n.Op {
				taint = c.taint
			}
		}
		w.gaveUp = true
		return result{taint: taint, state: unknown}
	}
	if !ok {
		if n.Op == "undefined" {
			return result{value: value.Undefined{}}
		}
		w.doomed = w.doomed || !w.gaveUp && w.unbound(n)
		return w.giveUp()
	}
	if w.realm.stateful {
		if now := w.realm.Current(v); !value.Same(now, v) {
			v, taint = now, w.tracker.Derive(taint, w.realm.absorbed)
		}
	}
	return result{value: v, taint: taint}
}

// unbound reports whether a tracked walk can be sure that nothing defines a name.
func (w *walk) unbound(n *Node) bool {
	if w.tracker == nil || n.Kind != Name || w.depth > 0 || w.realm.stateful || w.program.declared[n.Op] || n.Op == "output" {
		return false
	}
	_, _, bound := w.env.Lookup(n.Op, n.Path)
	return !bound && !IsGlobal(n.Op)
}

// builtIn holds every property that plain data has from a prototype.
var builtIn = sync.OnceValue(func() map[string]bool {
	names, vm := map[string]bool{}, goja.New()
	for _, class := range []string{"Object", "Array", "String", "Number", "Boolean"} {
		for _, name := range vm.Get(class).ToObject(vm).Get("prototype").ToObject(vm).GetOwnPropertyNames() {
			names[name] = true
		}
	}
	return names
})

func (w *walk) field(base result, name string) result {
	if base.state == skipped {
		return base
	}
	if base.state == unknown {
		// Only the value could tell a field from an item or a method.
		if _, item := value.ArrayIndex(name); item || name != "length" && builtIn()[name] {
			return w.giveUp(base.taint)
		}
		if name == "length" {
			return result{taint: w.tracker.Length(base.taint), state: unknown}
		}
		return result{taint: base.taint.Field(name), state: unknown}
	}
	switch v := base.value.(type) {
	case *value.Object:
		if field, ok := v.Get(name); ok {
			return result{value: field, taint: base.taint.Field(name)}
		} else if name == "length" {
			return result{value: value.Undefined{}, taint: base.taint.Field(name)}
		}
	case *value.Array:
		if name == "length" {
			return result{value: float64(len(v.Items)), taint: w.tracker.Length(base.taint)}
		}
		if i, ok := value.ArrayIndex(name); ok {
			// Whether the element exists is a comparison of the length.
			w.tracker.Compare(w.tracker.Length(base.taint), float64(i+1), true, w.pos)
			if i >= int64(len(v.Items)) {
				return result{value: value.Undefined{}, taint: base.taint.Index(int(i))}
			}
			return result{value: v.Items[i], taint: base.taint.Index(int(i))}
		}
	case string:
		if name == "length" {
			return result{value: float64(value.Length(v)), taint: w.tracker.Length(base.taint)}
		}
		if _, ok := value.ArrayIndex(name); ok {
			return w.giveUp(base.taint)
		}
	case bool, float64:
	case nil, value.Undefined:
		return w.throw(w.tracker.Compare(base.taint, nil, false, w.pos),
			"Cannot read properties of %s (reading '%s')", value.String(v), name)
	default:
		return w.giveUp(base.taint)
	}
	if builtIn()[name] {
		return w.giveUp(base.taint)
	}
	return result{value: value.Undefined{}, taint: base.taint.Field(name)}
}

func (w *walk) index(n *Node) result {
	base := w.eval(n.Kids[0])
	if base.state == skipped {
		return base
	}
	key := w.eval(n.Kids[1])
	if key.state != known || !primitive(key.value) {
		return w.giveUp(base.taint, key.taint)
	}
	r := w.field(base, value.String(key.value))
	if key.taint != nil {
		r.taint = w.tracker.Derive(r.taint, key.taint.Deciding())
	}
	return r
}

func primitive(v value.Value) bool {
	switch v.(type) {
	case nil, value.Undefined, bool, float64, string:
		return true
	}
	return false
}

func (w *walk) conditional(n *Node) result {
	test := w.eval(n.Kids[0])
	choice := w.tracker.Test(test.taint)
	if test.state != known {
		return w.opaque(choice.Deciding(), n.Kids[1:])
	}
	if value.Truthy(test.value) {
		return w.chosen(w.eval(n.Kids[1]), choice)
	}
	return w.chosen(w.eval(n.Kids[2]), choice)
}

func (w *walk) chosen(r result, choice *origin.Taint) result {
	r.taint = w.tracker.Choose(r.taint, choice, w.pos)
	return r
}

func (w *walk) object(n *Node) result {
	o := value.NewObject(len(n.Kids))
	built := result{value: o}
	for _, kid := range n.Kids {
		r := w.eval(kid.Kids[0])
		if r.state != known {
			built.state = unknown
		}
		if kid.Kind == Property {
			o.Set(kid.Op, r.value)
			built.taint = built.taint.With(kid.Op, r.taint)
			continue
		}
		spread, ok := r.value.(*value.Object)
		if r.state != known || !ok && !value.Nullish(r.value) {
			built = w.giveUp(built.taint, r.taint)
			continue
		}
		for key, v := range spread.All() {
			o.Set(key, v)
			built.taint = built.taint.With(key, r.taint.Field(key))
		}
		built.taint = built.taint.Spreading(r.taint)
	}
	return built
}

func (w *walk) array(n *Node) result {
	list := &value.Array{Items: make([]value.Value, 0, len(n.Kids))}
	built := result{value: list}
	for _, kid := range n.Kids {
		if kid.Kind != Spread {
			r := w.eval(kid)
			if r.taint != nil {
				built.taint = built.taint.With(strconv.Itoa(len(list.Items)), r.taint)
			}
			list.Items = append(list.Items, r.value)
			built.state = max(built.state, r.state)
			continue
		}
		r := w.eval(kid.Kids[0])
		if spread, ok := r.value.(*value.Array); ok && r.state == known && len(list.Items)+len(spread.Items) <= w.room(maxItems) {
			if !r.taint.Itemized() || len(spread.Items) > maxCalls {
				built.taint = w.tracker.Derive(built.taint, r.taint)
			} else if r.taint != nil {
				for i := range spread.Items {
					built.taint = built.taint.With(strconv.Itoa(len(list.Items)+i), r.taint.Index(i))
				}
			}
			list.Items = append(list.Items, spread.Items...)
		} else {
			built = w.giveUp(built.taint, r.taint)
		}
	}
	return built
}

func (w *walk) template(n *Node) result {
	text := result{value: ""}
	for _, kid := range n.Kids {
		text = w.concat(text, w.eval(kid))
	}
	return text
}
