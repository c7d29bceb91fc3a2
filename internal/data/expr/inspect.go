package expr

import (
	"strings"
	"sync"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// Once a realm has state, one of our objects is only a view of goja's: there may
// be several of the same object, and none shows all of it. These ask goja instead.

// holds reports whether goja may know more of a value than the value shows.
func (r *Realm) holds(v value.Value) bool { return r.stateful && !r.js.abandoned && !primitive(v) }

// Same returns Object.is(a, b).
func (r *Realm) Same(a, b value.Value) bool {
	if !r.holds(a) || !r.holds(b) {
		return value.Same(a, b)
	}
	var same bool
	_ = r.js.briefly(func() error {
		same = r.js.twin(a).SameAs(r.js.twin(b))
		return nil
	})
	return same
}

// Equal compares two values as Node's assert.deepStrictEqual does.
func (r *Realm) Equal(a, b value.Value) bool {
	if !r.holds(a) || !r.holds(b) {
		return value.StrictlyEqual(a, b)
	}
	return r.js.equal(a, b)
}

// HiddenField returns a property that only JavaScript can see, such as the groups
// of a match or the size of a Map. It returns false if v has none of that sort.
func (r *Realm) HiddenField(v sym.Value, key string) (sym.Value, bool) {
	holder, ok := v.Known()
	if !ok {
		return v, false
	}
	_, isList := holder.(*value.Array)
	_, isIndex := value.ArrayIndex(key)
	if re, isRegexp := holder.(*value.Regexp); isRegexp {
		field, ok := value.ObjectOf("source", re.Source, "flags", re.Flags).Get(key)
		return sym.Computed(field, v), ok
	}
	if !r.holds(holder) || value.TypeOf(holder) != "object" || isList && (isIndex || key == "length") {
		return v, false
	}
	defer r.js.endPass()
	var field value.Value = value.Undefined{}
	_ = r.js.briefly(func() error {
		field = r.js.view(r.js.twin(holder).ToObject(r.js.vm).Get(key), 0)
		return nil
	})
	return sym.Computed(field, v, sym.Quote(nil, r.absorbed)), true
}

// MayHide reports whether a value may hold a match or an object with no prototype,
// which are more than their items and fields.
func (r *Realm) MayHide(v sym.Value) (may bool) {
	if x, ok := v.Known(); ok {
		return r.holds(x) && (r.altered || r.js.oddList || r.hidesSome(x))
	}
	v.Walk(func(part sym.Value) bool {
		may = may || part.Kind() == sym.OpKind && !part.IsQuote() && mayHide(part.Op())
		for _, inner := range part.Parts() {
			may = may || inner.IsKnown() && r.MayHide(inner)
		}
		return !may
	})
	return may
}

// BreaksJSON decides whether JSON.stringify throws on a value, as it does on a BigInt
// and on an object that holds itself.
func (r *Realm) BreaksJSON(v sym.Value, at source.Pos) bool {
	breaks := func(v value.Value) bool {
		f, ok := v.(*foreign)
		if ok {
			_, err := f.json()
			ok = err != nil
		}
		return ok
	}
	if x, ok := v.Known(); ok {
		return r.stateful && contains(x, breaks)
	}
	var may, does bool
	v.Walk(func(part sym.Value) bool {
		may = may || part.Kind() == sym.OpKind && strings.Contains(part.Op().Name, beyondJSON)
		for _, inner := range part.Parts() {
			does = does || r.stateful && contains(known(inner), breaks)
		}
		return true
	})
	if !may && !does || r.Path.Types(v).Within(sym.Primitive) {
		return false
	}
	return r.Path.Decide(r.Path.Apply(breaksJSONOp, v), at)
}

// beyondJSON is in the name of an operation whose code may make a BigInt or a cycle.
const beyondJSON = " beyond JSON"

// breaksJSONOp is only ever applied to plain data, since no operation gives anything else.
var breaksJSONOp = &sym.Op{
	Name: "breaks JSON", What: "whether a value holds a BigInt or itself", Result: sym.Boolean,
	Apply: func(args []value.Value) (value.Value, error) {
		if contains(args[0], isForeign) {
			return nil, sym.ErrCannotTell
		}
		return false, nil
	},
}

var spentOutput = sync.OnceValue(func() *helper {
	const function = "() => {}"
	program, _ := CompileBlock("return " + function)
	return &helper{&helperCode{name: "output", source: function, program: program}, &captured{}}
})

// SpentOutput returns what a block's output function is once the block has ended.
func SpentOutput() sym.Value { return sym.Of(spentOutput()) }

// IsSpentOutput reports whether a value is [SpentOutput].
func IsSpentOutput(v value.Value) bool {
	h, ok := v.(*helper)
	return ok && h == spentOutput()
}
