package expr

import (
	"strings"

	"github.com/dop251/goja"

	"github.com/rehearse/rehearse/internal/base/lists"
	"github.com/rehearse/rehearse/internal/data/value"
)

const buffers = "ArrayBuffer Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array " +
	"Int32Array Uint32Array Float32Array Float64Array BigInt64Array BigUint64Array"

// install makes goja more like V8 where the source may need it. Its built-ins
// load lazily, so touching them all would make every evaluation slower.
func (js *bridge) install(src string) {
	for _, patch := range [...]struct {
		word  string
		apply func(*bridge)
	}{
		{"JSON", (*bridge).patchJSON},
		{"structuredClone", (*bridge).addStructuredClone},
		{"console", (*bridge).addConsole},
		{"repeat", func(js *bridge) { js.boundResult("String", "repeat", true) }},
		{"padStart", func(js *bridge) { js.boundResult("String", "padStart", false) }},
		{"padEnd", func(js *bridge) { js.boundResult("String", "padEnd", false) }},
		{"split", (*bridge).boundSplit},
		{"apply", (*bridge).boundApply},
		{"flat", (*bridge).boundFlat},
		{"ocale", (*bridge).refuseLocales},
	} {
		if !js.installed[patch.word] && strings.Contains(src, patch.word) {
			js.installed[patch.word] = true
			patch.apply(js)
		}
	}
	for class := range strings.FieldsSeq(buffers) {
		if !js.installed[class] && strings.Contains(src, class) {
			js.installed[class] = true
			js.boundBuffer(class)
		}
	}
}

func (js *bridge) define(o *goja.Object, name string, v any) {
	_ = o.DefineDataProperty(name, js.vm.ToValue(v), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
}

// guard runs check before each call of a built-in method.
func (js *bridge) guard(o *goja.Object, name string, check func(goja.FunctionCall)) {
	original, _ := goja.AssertFunction(o.Get(name))
	js.define(o, name, func(call goja.FunctionCall) goja.Value {
		check(call)
		v, err := original(call.This, call.Arguments...)
		if err != nil {
			panic(err)
		}
		return v
	})
}

// patchJSON gives JSON.parse V8's errors, and our limit on depth.
func (js *bridge) patchJSON() {
	js.guard(js.vm.Get("JSON").ToObject(js.vm), "parse", func(call goja.FunctionCall) {
		if _, err := value.Parse(exportText(call.Argument(0))); err != nil {
			js.throw("SyntaxError", err.Error())
		}
	})
}

// boundResult refuses a huge string before one call allocates it.
func (js *bridge) boundResult(class, method string, multiplies bool) {
	js.guard(js.prototype(class), method, func(call goja.FunctionCall) {
		size := call.Argument(0).ToFloat()
		if multiplies {
			size *= float64(len(call.This.String()))
		}
		if size > maxText {
			js.throw("RangeError", "Invalid string length")
		}
	})
}

func (js *bridge) prototype(class string) *goja.Object {
	return js.vm.Get(class).ToObject(js.vm).Get("prototype").ToObject(js.vm)
}

// The watch on the heap comes too late for a built-in that takes all its memory at
// once, or recurses on Go's stack. These guards refuse such a call beforehand.

func (js *bridge) boundSplit() {
	js.guard(js.prototype("String"), "split", func(call goja.FunctionCall) {
		if !goja.IsString(call.This) {
			return
		}
		text, separator := call.This.String(), call.Argument(0)
		if len(text) > maxItems && (!goja.IsString(separator) || strings.Count(text, separator.String()) > maxItems) {
			js.throw("RangeError", "Invalid array length")
		}
	})
}

func (js *bridge) boundApply() {
	js.guard(js.prototype("Function"), "apply", func(call goja.FunctionCall) {
		if lengthOf(call.Argument(1)) > maxItems {
			js.throw("RangeError", stackExceeded)
		}
	})
}

func (js *bridge) boundFlat() {
	var descend func(v goja.Value, depth int)
	descend = func(v goja.Value, depth int) {
		if depth > maxDepth {
			js.throw("RangeError", stackExceeded)
		}
		if list, ok := v.(*goja.Object); ok && list.ClassName() == "Array" {
			for _, key := range list.Keys() {
				descend(list.Get(key), depth+1)
			}
		}
	}
	js.guard(js.prototype("Array"), "flat", func(call goja.FunctionCall) {
		if call.Argument(0).ToFloat() > maxDepth {
			descend(call.This, 0)
		}
	})
}

func (js *bridge) boundBuffer(class string) {
	original := js.vm.Get(class).ToObject(js.vm)
	bounded := js.vm.ToValue(func(call goja.ConstructorCall) *goja.Object {
		if size := call.Argument(0); lengthOf(size) > maxItems || goja.IsNumber(size) && size.ToFloat() > maxItems {
			js.throw("RangeError", "Array buffer allocation failed")
		}
		made, err := js.vm.New(original, call.Arguments...)
		if err != nil {
			panic(err)
		}
		return made
	}).ToObject(js.vm)
	_ = bounded.SetPrototype(original) // for its static methods
	_ = bounded.Set("prototype", original.Get("prototype"))
	js.define(js.vm.GlobalObject(), class, bounded)
}

func lengthOf(v goja.Value) float64 {
	if o, ok := v.(*goja.Object); ok && o.Get("length") != nil {
		return o.Get("length").ToFloat()
	}
	return 0
}

// refuseLocales stops the methods that need Intl, for which goja would silently
// give other text than V8.
func (js *bridge) refuseLocales() {
	refuse := func(goja.FunctionCall) { js.throw("ReferenceError", "Intl is not defined") }
	js.guard(js.prototype("Number"), "toLocaleString", refuse)
	for _, method := range []string{"toLocaleString", "toLocaleDateString", "toLocaleTimeString"} {
		js.guard(js.prototype("Date"), method, refuse)
	}
	js.guard(js.prototype("String"), "localeCompare", func(call goja.FunctionCall) {
		if options := call.Argument(2); !goja.IsUndefined(options) {
			refuse(call)
		}
	})
}

func (js *bridge) addStructuredClone() {
	var clone func(v value.Value) goja.Value
	clone = func(v value.Value) goja.Value {
		switch v := v.(type) {
		case *value.Array:
			return js.vm.NewArray(lists.Map(v.Items, func(item value.Value) any { return clone(item) })...)
		case *value.Object:
			o := js.vm.NewObject()
			for key, field := range v.All() {
				_ = o.DefineDataProperty(key, clone(field), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE)
			}
			return o
		case *foreign, *helper:
			js.throw("TypeError", "structuredClone supports only plain data here")
		}
		return js.twin(v)
	}
	js.define(js.vm.GlobalObject(), "structuredClone", func(call goja.FunctionCall) goja.Value {
		defer clear(js.viewed)
		return clone(js.view(call.Argument(0), 0))
	})
}

// addConsole accepts logging and drops it: it is no part of the rendered text.
func (js *bridge) addConsole() {
	console := js.vm.NewObject()
	for _, method := range []string{"log", "info", "warn", "error", "debug"} {
		js.define(console, method, func(goja.FunctionCall) goja.Value { return goja.Undefined() })
	}
	js.define(js.vm.GlobalObject(), "console", console)
}
