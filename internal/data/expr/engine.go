package expr

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/dop251/goja"

	"github.com/rehearse/rehearse/internal/data/value"
)

const (
	maxCallDepth  = 10_000 // Node has room for about as many
	stackExceeded = "Maximum call stack size exceeded"
)

func newBridge(r *Realm) *bridge {
	js := &bridge{
		vm:        goja.New(),
		twins:     map[value.Value]*goja.Object{},
		originals: map[*goja.Object]value.Value{},
		latest:    map[*goja.Object]value.Value{},
		viewed:    map[*goja.Object]viewed{},
		installed: map[*patch]bool{},
	}
	js.vm.SetMaxCallStackSize(2*maxCallDepth + 1000) // it counts a built-in's call twice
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
	js.vm.SetTimeSource(func() time.Time {
		js.byChance = true
		return now()
	})
	js.vm.SetRandSource(func() float64 {
		js.stateful, js.byChance = true, true
		return random()
	})
	return js
}

// evaluate gives use a way to run the program with its names bound, and then
// finds out whether that left state behind.
func (js *bridge) evaluate(p *Program, bound []Binding, use func(*bridge, func() (goja.Value, error)) error) error {
	if _, err := p.compiled(); err != nil {
		return err
	}
	js.install(p)
	js.entered = 0
	js.scope = js.vm.CreateObject(nil)
	js.bind(js.scope, bound, p)
	err := use(js, func() (goja.Value, error) { return js.run(p, js.scope) })
	if exception, ok := errors.AsType[*goja.Exception](err); ok {
		err = p.explain(exception, bound)
	}
	if !js.stateful && (js.reflected || slices.ContainsFunc(js.patterns, moved) || js.changed(bound) || slices.ContainsFunc(js.revived, js.leftState)) {
		js.stateful = true
	}
	return err
}

// bind gives a program its bindings: constants to a block, and variables to an expression.
func (js *bridge) bind(scope *goja.Object, bound []Binding, p *Program) {
	for _, b := range bound {
		_ = scope.DefineDataProperty(b.Name, js.twin(known(b.Value)), goja.ToFlag(!p.block), goja.FLAG_TRUE, goja.FLAG_TRUE)
	}
}

func (js *bridge) run(p *Program, scope *goja.Object) (goja.Value, error) {
	compiled, err := p.compiled()
	if err != nil {
		return nil, err
	}
	function, err := js.vm.RunProgram(compiled)
	if err != nil {
		return nil, err
	}
	call, _ := goja.AssertFunction(function)
	return call(scope)
}

// changed reports whether a program has changed a value that was bound for it.
func (js *bridge) changed(bound []Binding) bool {
	return slices.ContainsFunc(bound, func(b Binding) bool {
		v := known(b.Value)
		return !primitive(v) && js.view(js.twin(v), 0) != v
	})
}

// moved reports whether a regular expression will not start its next search at the beginning.
func moved(re *goja.Object) bool { return re != nil && re.Get("lastIndex").ToBoolean() }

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
		return &Error{Message: stackExceeded, OverBudget: true} // it has passed any catch
	}
	if exception, ok := errors.AsType[*goja.Exception](err); ok {
		return describe(exception.Value())
	}
	return err
}
