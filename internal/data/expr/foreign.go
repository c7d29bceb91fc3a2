package expr

import (
	"sync"

	"github.com/dop251/goja"

	"github.com/rehearse/rehearse/internal/data/value"
)

// A foreign is a value that stays in goja.
type foreign struct {
	js    *bridge
	value goja.Value
}

func (js *bridge) foreign(v goja.Value) *foreign {
	js.stateful = true
	return &foreign{js, v}
}

func (f *foreign) Text() (text string) {
	text = "[object Object]"
	_ = f.js.briefly(func() error {
		text = exportText(f.value)
		return nil
	})
	return text
}

func (f *foreign) Data() value.Value {
	data, _ := f.json()
	return data
}

func (f *foreign) json() (data value.Value, err error) {
	data = value.Undefined{}
	err = f.js.briefly(func() error {
		stringify, _ := goja.AssertFunction(f.js.vm.Get("JSON").ToObject(f.js.vm).Get("stringify"))
		text, err := stringify(goja.Undefined(), f.value)
		if err == nil && goja.IsString(text) {
			if parsed, err := value.Parse(exportText(text)); err == nil {
				data = parsed
			}
		}
		return err
	})
	return data, err
}

// TypeOf is for [value.TypeOf].
func (f *foreign) TypeOf() string {
	switch _, isSymbol := f.value.(*goja.Symbol); {
	case f.callable():
		return "function"
	case isSymbol:
		return "symbol"
	case goja.IsBigInt(f.value):
		return "bigint"
	}
	return "object"
}

func (f *foreign) callable() bool {
	_, ok := goja.AssertFunction(f.value)
	return ok
}

func (f *foreign) Truthy() bool { return f.value.ToBoolean() }

func (f *foreign) Same(other value.Foreign) bool {
	g, ok := other.(*foreign)
	return ok && f.value.SameAs(g.value)
}

// deepEqual compares as Node's assert.deepStrictEqual does.
var deepEqual = ownScript(`(function equal(a, b, open = new Map()) {
	if (Object.is(a, b) || open.has(a) && open.get(a) === b) return true;
	if (typeof a !== "object" || typeof b !== "object" || !a || !b) return false;
	if (Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
	if (a instanceof Date && !Object.is(+a, +b)) return false;
	if ((a instanceof Error || a instanceof RegExp) && String(a) !== String(b)) return false;
	if (Array.isArray(a) && a.length !== b.length) return false;
	const within = (x, y) => [...x].every(p => [...y].some(q => equal(p, q, open)));
	const keys = Object.keys(a);
	open.set(a, b);
	const same = keys.length === Object.keys(b).length &&
		keys.every(key => Object.hasOwn(b, key) && equal(a[key], b[key], open)) &&
		(!(a instanceof Map || a instanceof Set) || a.size === b.size && within(a, b) && within(b, a));
	open.delete(a);
	return same;
})`)

func (f *foreign) Equal(other value.Foreign) bool {
	g, ok := other.(*foreign)
	return ok && f.js == g.js && !f.js.abandoned && f.js.equal(f, g)
}

func (js *bridge) equal(a, b value.Value) (equal bool) {
	_ = js.briefly(func() error {
		function, err := js.vm.RunProgram(deepEqual())
		if err != nil {
			return err
		}
		compare, _ := goja.AssertFunction(function)
		verdict, err := compare(goja.Undefined(), js.twin(a), js.twin(b))
		equal = err == nil && verdict.ToBoolean()
		return err
	})
	return equal
}

// ownScript compiles one of this package's own scripts when it is first needed.
func ownScript(src string) func() *goja.Program {
	return sync.OnceValue(func() *goja.Program { return goja.MustCompile("", src, true) })
}
