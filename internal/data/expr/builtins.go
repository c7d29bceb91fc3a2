package expr

import (
	"strings"
	"sync"

	"github.com/dop251/goja"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A patch makes one of goja's built-ins more like V8's, or safe to call.
type patch struct {
	word  string // which a source that needs it has
	apply func(*bridge)
}

func allPatches() []patch {
	all := []patch{
		{"", (*bridge).addChecks},
		{"", func(js *bridge) { js.boundJoin(js.global("Array.prototype")) }}, // any list may be made text
		{"parse", (*bridge).patchParse},
		{"stringify", (*bridge).boundStringify},
		{"structuredClone", func(js *bridge) { js.define(js.vm.GlobalObject(), "structuredClone", js.call(structuredClone())) }},
		{"pow", func(js *bridge) { js.wrap(js.global("Math"), "pow", js.power) }},
		{"Date", (*bridge).nameUTC},
		{"console", (*bridge).addConsole},
		{"captureStackTrace", func(js *bridge) { js.define(js.global("Error"), "captureStackTrace", doNothing) }},
	}
	for _, b := range bounds() {
		for name := range strings.FieldsSeq(b.methods) {
			all = append(all, patch{name, func(js *bridge) {
				js.guard(js.global(b.owner), name, func(call goja.FunctionCall) { b.check(js, call) })
			}})
		}
	}
	for class := range strings.FieldsSeq(buffers) {
		all = append(all, patch{class, func(js *bridge) { js.boundBuffer(class) }})
	}
	// Our values cannot show that an object is locked, so goja must keep it.
	for _, name := range []string{"freeze", "seal", "preventExtensions"} {
		all = append(all, patch{name, func(js *bridge) { js.guard(js.global("Object"), name, func(goja.FunctionCall) { js.stateful = true }) }})
	}
	return append(all, refusals()...)
}

var patches struct {
	sync.Once
	all []patch
}

// patchesFor returns the patches that a source may need. goja's built-ins load
// lazily, so touching them all would make every evaluation slower.
func patchesFor(src string) (needed []*patch) {
	patches.Do(func() { patches.all = allPatches() })
	for i := range patches.all {
		if strings.Contains(src, patches.all[i].word) {
			needed = append(needed, &patches.all[i])
		}
	}
	return needed
}

// install makes the engine ready for a program.
func (js *bridge) install(p *Program) {
	js.reflected = js.reflected || p.survey().reflects
	for _, needed := range p.survey().patches {
		if !js.installed[needed] {
			js.installed[needed] = true
			needed.apply(js)
		}
	}
}

// global returns a built-in by its path, such as "String.prototype".
func (js *bridge) global(path string) *goja.Object {
	o := js.vm.GlobalObject()
	for name := range strings.SplitSeq(path, ".") {
		o = o.Get(name).ToObject(js.vm)
	}
	return o
}

func (js *bridge) define(o *goja.Object, name string, v any) {
	_ = o.DefineDataProperty(name, js.vm.ToValue(v), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
}

// must throws the error of a call into goja on to the JavaScript that is running.
func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

// call calls a script that gives a function.
func (js *bridge) call(script *goja.Program, args ...goja.Value) goja.Value {
	function, _ := goja.AssertFunction(must(js.vm.RunProgram(script)))
	return must(function(goja.Undefined(), args...))
}

type method = func(goja.FunctionCall) goja.Value

func doNothing(goja.FunctionCall) goja.Value { return goja.Undefined() }

// wrap has a built-in method's calls go to a function that is given the original.
func (js *bridge) wrap(o *goja.Object, name string, instead func(goja.FunctionCall, method) goja.Value) {
	builtIn := o.Get(name)
	if builtIn == nil {
		return
	}
	original, ok := builtIn.Export().(method)
	if !ok {
		return
	}
	wrapper := js.vm.ToValue(func(call goja.FunctionCall) goja.Value { return js.checked(instead(call, original)) }).ToObject(js.vm)
	for _, property := range []string{"name", "length"} {
		_ = wrapper.DefineDataProperty(property, builtIn.ToObject(js.vm).Get(property), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	}
	js.define(o, name, wrapper)
}

// guard runs check before each call of a built-in method.
func (js *bridge) guard(o *goja.Object, name string, check func(goja.FunctionCall)) {
	js.wrap(o, name, func(call goja.FunctionCall, original method) goja.Value {
		check(call)
		return original(call)
	})
}

// patchParse gives JSON.parse V8's errors, and our limits.
func (js *bridge) patchParse() {
	js.guard(js.global("JSON"), "parse", func(call goja.FunctionCall) {
		text := exportText(call.Argument(0))
		if len(text) > maxItems/2 {
			js.within(float64(strings.Count(text, ",")+strings.Count(text, "[")+4*strings.Count(text, "{")), maxItems/2)
		}
		if _, err := value.Parse(text); err != nil {
			js.throw("SyntaxError", err.Error())
		}
	})
}

var structuredClone = ownScript(`() => function structuredClone(value) {
	const copies = new Map();
	const copy = v => {
		if (typeof v === "function" || typeof v === "symbol") {
			throw Object.assign(new Error(String(v) + " could not be cloned."), {name: "DataCloneError"});
		}
		if (typeof v !== "object" || v === null) return v;
		if (copies.has(v)) return copies.get(v);
		if (v instanceof ArrayBuffer || ArrayBuffer.isView(v)) return v.slice();
		const made = v instanceof Date ? new Date(+v) : v instanceof RegExp ? new RegExp(v) :
			v instanceof Error ? new (globalThis[v.name] ?? Error)(v.message) :
			v instanceof Map ? new Map() : v instanceof Set ? new Set() : Array.isArray(v) ? new Array(v.length) : {};
		copies.set(v, made);
		if (v instanceof Map) v.forEach((item, key) => made.set(copy(key), copy(item)));
		else if (v instanceof Set) v.forEach(item => made.add(copy(item)));
		else if (!(v instanceof Error)) for (const key of Object.keys(v)) {
			Object.defineProperty(made, key, {value: copy(v[key]), writable: true, enumerable: true, configurable: true});
		}
		return made;
	};
	return copy(value);
}`)

func (js *bridge) nameUTC() {
	for _, name := range []string{"toString", "toTimeString"} {
		js.wrap(js.global("Date.prototype"), name, func(call goja.FunctionCall, original method) goja.Value {
			return js.vm.ToValue(strings.Replace(original(call).String(), "(UTC)", "(Coordinated Universal Time)", 1))
		})
	}
}

// addConsole accepts logging and drops it: it is no part of the rendered text.
func (js *bridge) addConsole() {
	console := js.vm.NewObject()
	for name := range strings.FieldsSeq("log info warn error debug trace table dir assert count group groupEnd time timeEnd") {
		js.define(console, name, doNothing)
	}
	js.define(js.vm.GlobalObject(), "console", console)
}
