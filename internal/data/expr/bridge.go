package expr

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/dop251/goja"
	"github.com/dop251/goja/unistring"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// maxDepth bounds the objects inside one another that Go goes through.
const maxDepth = 2000

// A bridge carries values to and from goja. Our objects are immutable, so goja
// works on twins of them; an object keeps one twin, which preserves identity.
type bridge struct {
	vm         *goja.Runtime
	scope      *goja.Object // the names of the program that is running
	twins      map[value.Value]*goja.Object
	originals  map[*goja.Object]value.Value
	latest     map[*goja.Object]value.Value // the view of an object that has changed
	viewed     map[*goja.Object]viewed      // within one pass over goja's objects
	called     sym.Source                   // of the results of Funcs
	refused    bool                         // a Func gave an unknown
	revived    []*helper                    // that have twins
	byChance   bool                         // the evaluation has read the clock or drawn a number
	patterns   []*goja.Object               // the regular expressions that have twins
	exported   int                          // bytes, within one pass
	installed  map[*patch]bool
	stopped    atomic.Bool // by the watch, which cannot interrupt a built-in
	reflected  bool        // it has run code that reflects; see [survey]
	entered    int         // functions, since the depth of calls was last looked at
	calls      []goja.StackFrame
	stateful   bool
	oddList    bool       // it has handed back an array with a hole, or a named property that no match has
	abandoned  bool       // to a built-in that would not return
	callingOut sync.Mutex // held while a Func runs, and to set abandoned
}

func (js *bridge) pair(v value.Value, twin *goja.Object) *goja.Object {
	js.twins[v] = twin
	if _, isRegexp := v.(*value.Regexp); isRegexp {
		js.patterns = append(js.patterns, twin)
	}
	if _, ok := js.originals[twin]; !ok {
		js.originals[twin] = v
	}
	return twin
}

// endPass forgets what one pass over goja's objects has seen.
func (js *bridge) endPass() {
	js.exported = 0
	clear(js.viewed)
}

// finish forgets an evaluation, unless its objects can still be reached.
func (js *bridge) finish() {
	js.called, js.scope, js.byChance, js.refused = 0, nil, false, false
	js.endPass()
	if !js.stateful {
		js.revived, js.patterns = nil, nil
		clear(js.twins)
		clear(js.originals)
		clear(js.latest)
	}
}

func (js *bridge) twin(v value.Value) goja.Value {
	switch v := v.(type) {
	case nil:
		return goja.Null()
	case value.Undefined:
		return goja.Undefined()
	case string:
		if !utf8.ValidString(v) {
			return goja.StringFromUTF16(value.Units(v))
		}
		return js.vm.ToValue(v)
	case bool, float64:
		return js.vm.ToValue(v)
	case *foreign:
		return v.value
	}
	if twin, ok := js.twins[v]; ok {
		return twin
	}
	return js.pair(v, js.newTwin(v))
}

func (js *bridge) newTwin(v value.Value) *goja.Object {
	switch v := v.(type) {
	case *value.Array:
		return js.vm.NewArray(lists.Map(v.Items, func(item value.Value) any { return js.twin(item) })...)
	case *value.Regexp:
		twin, err := js.vm.New(js.vm.Get("RegExp"), js.twin(v.Source), js.twin(v.Flags))
		if err != nil {
			panic(err)
		}
		return twin
	case *Func:
		return js.function(v)
	case *helper:
		return js.revive(v)
	}
	twin := js.vm.NewObject()
	fields, _ := v.(*value.Object)
	for key, field := range fields.All() {
		_ = twin.DefineDataProperty(key, js.twin(field), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE)
	}
	return twin
}

func (js *bridge) function(f *Func) *goja.Object {
	return js.vm.ToValue(func(call goja.FunctionCall) goja.Value {
		args := lists.Map(call.Arguments, func(arg goja.Value) sym.Value { return sym.Of(js.export(arg)) })
		js.endPass()
		v, err := js.callOut(f, args)
		if err != nil {
			js.throw("Error", err.Error())
		}
		known, ok := v.Known()
		if js.called |= v.Source(); !ok {
			js.refused = true
			js.throw("Error", "the result is unknown")
		}
		return js.twin(known)
	}).ToObject(js.vm)
}

// export returns our value for one of goja's. An object that came from us is
// returned as it came, even if changed, so that it stays the same object.
func (js *bridge) export(v goja.Value) value.Value {
	if o, ok := v.(*goja.Object); ok {
		if original, ok := js.originals[o]; ok {
			return original
		}
	}
	return js.view(v, 0)
}

func (js *bridge) current(v value.Value) value.Value {
	defer js.endPass()
	now := v
	if err := js.try(func() error {
		now = js.view(js.twin(v), 0)
		return nil
	}); err != nil && js.twins[v] != nil {
		return js.foreign(js.twins[v]) // it has grown past what we can show
	}
	return now
}

// viewed is what a pass has made of an object, and about the size of its JSON.
type viewed struct {
	value value.Value
	size  int
}

// count refuses a value that is too large once written out. A list that holds another
// twice doubles at no cost.
func (js *bridge) count(size int) {
	js.exported += size
	js.within(float64(js.exported), 4*maxText)
}

// view returns what a value holds now: the original, if that is still true. Until an
// object changes again it has one view, so that code which is run elsewhere can still
// tell it from a copy.
func (js *bridge) view(v goja.Value, depth int) value.Value {
	const overhead = 8
	before := js.exported
	js.count(overhead)
	o, ok := v.(*goja.Object)
	if !ok {
		js.count(int(lengthOf(v)))
		return js.viewPrimitive(v)
	}
	original := js.originals[o]
	switch original.(type) {
	case *Func, *helper, *foreign, *value.Regexp:
		return original
	}
	if seen, ok := js.viewed[o]; ok {
		if seen.value == nil { // it contains itself
			return js.foreign(o)
		}
		js.count(seen.size)
		return seen.value
	}
	if depth > maxDepth {
		panic(tooLarge("an object nested that deeply"))
	}
	js.viewed[o] = viewed{}
	now := js.viewObject(o, depth+1)
	switch {
	case sameParts(original, now):
		now = original
	case sameParts(js.latest[o], now):
		now = js.latest[o]
	case original != nil:
		js.latest[o] = now
	}
	js.viewed[o] = viewed{now, js.exported - before}
	js.pair(now, o)
	return now
}

func (js *bridge) viewPrimitive(v goja.Value) value.Value {
	switch {
	case v == nil || goja.IsUndefined(v):
		return value.Undefined{}
	case goja.IsNull(v):
		return nil
	case goja.IsString(v):
		return exportText(v)
	case goja.IsNumber(v):
		return v.ToFloat()
	}
	if b, ok := v.Export().(bool); ok {
		return b
	}
	return js.foreign(v)
}

func (js *bridge) viewObject(o *goja.Object, depth int) value.Value {
	switch o.ClassName() {
	case "RegExp":
		return &value.Regexp{Source: exportText(o.Get("source")), Flags: o.Get("flags").String()}
	case "Array":
		length := o.Get("length").ToInteger()
		js.within(float64(length), maxItems)
		// Holes and named properties show only to JavaScript.
		if keys := o.Keys(); int64(len(keys)) != length || length > 0 && keys[length-1] != strconv.FormatInt(length-1, 10) {
			items := lists.Count(keys, func(key string) bool {
				_, isIndex := value.ArrayIndex(key)
				return isIndex
			})
			js.stateful = true
			js.oddList = js.oddList || int64(items) != length || items+lists.Count(keys, OfAMatch) != len(keys)
		}
		list := &value.Array{Items: make([]value.Value, length)}
		for i := range list.Items {
			list.Items[i] = js.view(o.Get(strconv.Itoa(i)), depth)
		}
		return list
	case "Object":
		if proto := o.Prototype(); (proto == nil || proto.Prototype() == nil) && !convertsItself(o, proto) {
			js.stateful = js.stateful || proto == nil // which shows only to JavaScript
			keys := o.Keys()
			fields := value.NewObject(len(keys))
			for _, key := range keys {
				fields.Set(key, js.view(o.Get(key), depth))
			}
			return fields
		}
	}
	return js.foreign(o)
}

// convertsItself reports whether an object has a method of its own for becoming text or JSON.
func convertsItself(o, prototype *goja.Object) bool {
	return slices.ContainsFunc([]string{"toString", "toJSON"}, func(name string) bool {
		own := o.Get(name)
		_, callable := goja.AssertFunction(own)
		return callable && (prototype == nil || own != prototype.Get(name))
	})
}

func sameParts(a, b value.Value) bool {
	switch a := a.(type) {
	case *value.Array:
		b, ok := b.(*value.Array)
		return ok && slices.EqualFunc(a.Items, b.Items, value.Same)
	case *value.Object:
		b, ok := b.(*value.Object)
		return ok && slices.EqualFunc(a.Keys(), b.Keys(), func(x, y string) bool {
			v, _ := a.Get(x)
			w, _ := b.Get(y)
			return x == y && value.Same(v, w)
		})
	}
	return false
}

// exportText returns String(v), keeping lone surrogates, which goja would replace.
func exportText(v goja.Value) string {
	s, ok := v.ToString().(goja.String)
	if !ok {
		return v.String()
	}
	if s.Length() > maxText {
		panic(outOfMemory())
	}
	if text := s.String(); !strings.ContainsRune(text, utf8.RuneError) {
		return text
	}
	units := make([]uint16, s.Length())
	for i := range units {
		units[i] = s.CharAt(i)
	}
	return value.FromUnits(units)
}

func fromUnistring(s unistring.String) string {
	if units := s.AsUtf16(); units != nil {
		return value.FromUnits(units[1:]) // after the byte order mark
	}
	return string(s)
}
