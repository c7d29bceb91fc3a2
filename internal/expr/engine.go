package expr

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/rehearse/rehearse/internal/value"
)

const maxCallDepth = 2000

func newBridge(r *Realm) *bridge {
	js := &bridge{
		vm:        goja.New(),
		twins:     map[value.Value]*goja.Object{},
		originals: map[*goja.Object]value.Value{},
		viewed:    map[*goja.Object]value.Value{},
		installed: map[string]bool{},
	}
	js.vm.SetMaxCallStackSize(maxCallDepth)
	now, random := func() time.Time { return time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC) }, rand.New(rand.NewPCG(1, 2)).Float64
	if r.RealTime {
		now, random = time.Now, rand.Float64
	}
	if r.Now != nil {
		now = r.Now
	}
	if r.Random != nil {
		random = r.Random
	}
	js.vm.SetTimeSource(now)
	js.vm.SetRandSource(func() float64 {
		js.stateful = true
		return random()
	})
	return js
}

// evaluate gives use a way to run the program with its names bound, and then
// finds out whether that left state behind.
func (js *bridge) evaluate(p *Program, bound []Binding, use func(*bridge, func() (goja.Value, error)) error) error {
	compiled, err := p.compiled()
	if err != nil {
		return &Error{Message: strings.TrimPrefix(err.Error(), "SyntaxError: "), Syntax: true}
	}
	js.install(p.Source)
	js.scope = js.vm.CreateObject(nil)
	for _, b := range bound {
		_ = js.scope.DefineDataProperty(b.Name, js.twin(b.Value), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_TRUE)
	}
	function, err := js.vm.RunProgram(compiled)
	if err != nil {
		return err
	}
	call, _ := goja.AssertFunction(function)
	err = use(js, func() (goja.Value, error) { return call(js.scope) })
	js.stateful = js.stateful || p.mayChangeGlobals(bound)
	for _, b := range bound {
		js.stateful = js.stateful || !primitive(b.Value) && js.view(js.twin(b.Value), 0) != b.Value
	}
	return err
}

// mayChangeGlobals goes by the source, since listing goja's globals loads them all.
func (p *Program) mayChangeGlobals(bound bindings) bool {
	return strings.Contains(p.Source, "globalThis") || strings.Contains(p.Source, "prototype") ||
		slices.ContainsFunc(p.assigned, func(name string) bool {
			_, _, isBound := bound.Lookup(name, nil)
			return !isBound && !p.declared[name]
		})
}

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
	} {
		if !js.installed[patch.word] && strings.Contains(src, patch.word) {
			js.installed[patch.word] = true
			patch.apply(js)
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
	js.guard(js.vm.Get(class).ToObject(js.vm).Get("prototype").ToObject(js.vm), method, func(call goja.FunctionCall) {
		size := call.Argument(0).ToFloat()
		if multiplies {
			size *= float64(len(call.This.String()))
		}
		if size > maxText {
			js.throw("RangeError", "Invalid string length")
		}
	})
}

func (js *bridge) addStructuredClone() {
	var clone func(v value.Value) goja.Value
	clone = func(v value.Value) goja.Value {
		switch v := v.(type) {
		case *value.Array:
			items := make([]any, len(v.Items))
			for i, item := range v.Items {
				items[i] = clone(item)
			}
			return js.vm.NewArray(items...)
		case *value.Object:
			o := js.vm.NewObject()
			for key, field := range v.All() {
				_ = o.DefineDataProperty(key, clone(field), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE)
			}
			return o
		case *foreign:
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

func (js *bridge) throw(class, message string) {
	thrown, err := js.vm.New(js.vm.Get(class), js.twin(message))
	if err != nil {
		panic(err)
	}
	panic(thrown)
}

func tooLarge(what string) *Error {
	return &Error{Message: "JavaScript may not hand back " + what, OverBudget: true}
}

// try runs code that calls into goja, and turns whatever it throws into an error.
func (js *bridge) try(code func() error) (err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case error:
			err = js.translate(thrown)
		case goja.Value:
			err = describe(thrown)
		default:
			err = &Error{Message: fmt.Sprint(thrown)}
		}
	}()
	return js.translate(code())
}

func (js *bridge) translate(err error) error {
	if interrupted, ok := errors.AsType[*goja.InterruptedError](err); ok {
		js.vm.ClearInterrupt()
		return errors.Unwrap(interrupted)
	}
	if _, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		return &Error{Message: "Maximum call stack size exceeded", OverBudget: true}
	}
	if exception, ok := errors.AsType[*goja.Exception](err); ok {
		return describe(exception.Value())
	}
	return err
}

var (
	readOfNothing = regexp.MustCompile(`^Cannot read property '(.*)' of (undefined|null)(?: or null)?$`)
	hostFunction  = regexp.MustCompile(`^(render|renderChildren|useContent|fetch|sleep|spawn|call|resource|useScope|` +
		`createChannel|createSignal|suspend|Sample|Elicitation|Deno|process|require|setTimeout) is not defined$`)
)

// describe words a thrown value as V8 would.
func describe(thrown goja.Value) (e *Error) {
	e = &Error{Message: "[object Object]"}
	defer func() { _ = recover() }() // its toString may throw in turn
	o, ok := thrown.(*goja.Object)
	if !ok || o.ClassName() != "Error" {
		e.Message = exportText(thrown)
		return e
	}
	e.Message = exportText(o.Get("message"))
	switch o.Get("name").String() {
	case "ReferenceError":
		if host := hostFunction.FindStringSubmatch(e.Message); host != nil {
			return needsRuntime(host[1])
		}
		e.Unbound = strings.HasSuffix(e.Message, " is not defined")
	case "TypeError":
		e.Message = readOfNothing.ReplaceAllString(e.Message, "Cannot read properties of $2 (reading '$1')")
	}
	return e
}
