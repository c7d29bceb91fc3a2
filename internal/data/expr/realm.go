package expr

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/value"
)

// An Env supplies the names that a program can use.
type Env interface {
	// Lookup returns the whole value of a name. path lists the fields that lead
	// to the part which the program reads; it never changes.
	Lookup(name string, path []string) (value.Value, *origin.Taint, bool)
}

// A Func is a function that an [Env] offers. It must have no side effects.
type Func struct {
	// Call's path is as for [Env.Lookup].
	Call func(args []value.Value, path []string) (value.Value, *origin.Taint, error)
}

// A Realm is the JavaScript world of one run. The zero value is ready to use,
// with a fixed clock and fixed randomness.
//
// As long as JavaScript only turns data into data, a realm holds nothing between
// evaluations. Once it changes an object in place, draws a random number or hands
// out something like a function, the realm is [Realm.Stateful] for good.
type Realm struct {
	Tracker *origin.Tracker
	// RealTime gives Date and Math.random the real clock and real randomness,
	// unless Now and Random say otherwise.
	RealTime bool
	Now      func() time.Time
	Random   func() float64
	// TimeLimit bounds one evaluation; zero means [DefaultTimeLimit].
	TimeLimit time.Duration

	js       *bridge
	stateful bool
	absorbed *origin.Taint // everything that goja has seen while stateful
	throws   bool          // some program so far has a throw statement
	gojaOnly bool          // for the test that compares the two paths
}

// Stateful reports whether JavaScript holds state that bindings do not show.
func (r *Realm) Stateful() bool { return r.stateful }

// Fork returns a realm for a copy of the run. It must not be stateful. The two
// share an engine until one leaves state in it, so they must take turns.
func (r *Realm) Fork() Realm { return *r }

// Current returns a value as it is now. JavaScript may have changed an object
// since it was bound, so read bindings through Current.
func (r *Realm) Current(v value.Value) value.Value {
	if !r.stateful || r.js.abandoned || primitive(v) {
		return v
	}
	return r.js.current(v)
}

// Eval evaluates an expression at pos. An error is an [*Error], or the cause of
// the context's end.
func (r *Realm) Eval(ctx context.Context, p *Program, env Env, pos source.Pos) (value.Value, *origin.Taint, error) {
	w := r.walk(p, env, pos)
	native := w.eval(p.Root)
	if w.thrown != nil || w.doomed {
		native.taint = native.taint.Deciders() // no other operand has a say
	}
	if w.thrown != nil {
		r.Tracker.Steer(native.taint, pos)
		return nil, nil, w.thrown
	}
	w.report(native.taint)
	if !w.gaveUp {
		return native.value, native.taint, nil
	}
	var v value.Value
	taint, err := r.onGoja(ctx, p, env, pos, native.taint, func(js *bridge, run func() (goja.Value, error)) error {
		out, err := run()
		if err == nil {
			v = js.export(out)
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return v, taint, nil
}

func (r *Realm) walk(p *Program, env Env, pos source.Pos) walk {
	catches := r.Tracker != nil && strings.Contains(p.Source, "catch")
	return walk{realm: r, tracker: r.Tracker, program: p, env: env, pos: pos, gaveUp: r.gojaOnly, catches: catches}
}

// report tells the tracker of a program that does more with a reply than pass it on.
func (w *walk) report(taint *origin.Taint) {
	if w.tracker == nil || w.tracker.Computes == nil || !w.trimmed && !taint.Computed() || w.program.Root.base().Kind == Name {
		return
	}
	p, env := w.program, w.env
	w.tracker.Compute(taint, w.pos, func() string {
		recipe := p.Source
		for _, n := range p.Names() {
			v, _, _ := env.Lookup(n.Op, n.Path)
			recipe += spell(partOf(v, n.Path))
		}
		return recipe
	})
}

// spell returns text that is equal for values that behave alike.
func spell(v value.Value) string {
	if h, ok := v.(*helper); ok {
		text := h.code.source
		for _, captured := range h.Captured() {
			text += spell(captured)
		}
		return text
	}
	return "\n" + value.JSON(v)
}

// A Binding is a name that a block declared.
type Binding struct {
	Name  string
	Value value.Value
	Taint *origin.Taint
}

// A Block is what running an eval block gave.
type Block struct {
	Bindings []Binding
	Output   string
	Taint    *origin.Taint // of Output

	captured *captured
}

// Exec runs an eval block at pos. Errors are as for [Realm.Eval].
func (r *Realm) Exec(ctx context.Context, p *Program, env Env, pos source.Pos) (Block, error) {
	w := r.walk(p, env, pos)
	var block Block
	var taints []*origin.Taint
	for _, n := range p.Root.Kids {
		if n.Kind != Declaration {
			taints = append(taints, w.eval(n).taint)
			continue
		}
		c := constant{n.Op, w.eval(n.Kids[0])}
		w.consts, taints = append(w.consts, c), append(taints, c.taint)
		block.Bindings = append(block.Bindings, Binding{c.name, c.value, c.taint})
	}
	if !w.gaveUp {
		for _, taint := range taints {
			w.report(taint)
		}
		return block, nil
	}
	block = Block{captured: &captured{}}
	all := r.Tracker.Derive(taints...)
	w.report(all)
	taint, err := r.onGoja(ctx, p, env, pos, all, func(js *bridge, run func() (goja.Value, error)) error { return block.run(js, p, run) })
	if err != nil {
		return Block{}, err
	}
	if block.Output != "" {
		block.Taint = taint
	}
	for i := range block.Bindings {
		b := &block.Bindings[i]
		b.Taint = taint
		// A later statement can change an object, but not a primitive constant.
		at := slices.IndexFunc(w.consts, func(c constant) bool { return c.name == b.Name })
		if at >= 0 && !r.stateful && taint.Hash() == all.Hash() && (w.consts[at].state == known && primitive(b.Value) || len(p.Root.Kids) == 1) {
			b.Taint = w.consts[at].taint
		}
	}
	block.capture(p, env)
	return block, nil
}

func (block *Block) run(js *bridge, p *Program, run func() (goja.Value, error)) error {
	var declared []goja.Value
	_ = js.scope.Set(exportFunction, func(call goja.FunctionCall) goja.Value {
		block.Bindings = append(block.Bindings, Binding{Name: call.Argument(0).String()})
		declared = append(declared, call.Argument(1))
		return nil
	})
	_ = js.scope.Set("output", func(call goja.FunctionCall) goja.Value {
		block.Output = exportText(call.Argument(0))
		return goja.Undefined()
	})
	returned, err := run()
	if err != nil {
		return err
	}
	if block.Output == "" && !goja.IsNull(returned) && !goja.IsUndefined(returned) {
		block.Output = exportText(returned)
	}
	for i, v := range declared {
		if code := p.helpers[block.Bindings[i].Name]; code != nil && len(v.ToObject(js.vm).Keys()) == 0 {
			js.pair(&helper{code, block.captured}, v.ToObject(js.vm))
		}
	}
	for i, v := range declared {
		block.Bindings[i].Value = js.export(v)
	}
	return nil
}

// onGoja binds the program's names and calls use, which runs the program and
// takes its results. It returns the taint of those, given the native path's.
func (r *Realm) onGoja(ctx context.Context, p *Program, env Env, pos source.Pos, taint *origin.Taint,
	use func(js *bridge, run func() (goja.Value, error)) error,
) (*origin.Taint, error) {
	if r.js == nil || r.js.abandoned || r.js.stateful && !r.stateful {
		r.js = newBridge(r)
	}
	js := r.js
	bound := make([]Binding, 0, len(p.names))
	for _, n := range p.names {
		if v, taint, ok := env.Lookup(n.Op, n.Path); ok && !slices.Contains(p.exports, n.Op) {
			bound = append(bound, Binding{n.Op, v, taint.At(v, n.Path)})
		}
	}
	err := js.watch(ctx, r.TimeLimit, func() error { return js.evaluate(p, bound, use) })
	if js.abandoned {
		return nil, err
	}
	if len(js.called) > 0 && usesFuncIndirectly(p, bound) {
		taint = r.Tracker.Derive(append(js.called, taint)...)
	}
	if js.byChance {
		taint = r.Tracker.Derive(taint, r.Tracker.Unknown(origin.Chance))
	}
	r.throws = r.throws || p.throws
	throws := p.throws || r.throws && (js.stateful || slices.ContainsFunc(js.revived, func(h *helper) bool { return h.code.program.throws }))
	if r.stateful = js.stateful; r.stateful {
		// The walk saw objects as they were before, so it may have skipped what goja did not.
		for _, b := range bound {
			taint = r.Tracker.Derive(taint, b.Taint)
		}
		r.absorbed = r.Tracker.Derive(r.absorbed, taint)
		taint = r.absorbed
	}
	js.finish()
	if err != nil || throws {
		r.Tracker.Steer(taint, pos) // whether it throws may depend on the reply
	}
	return taint, err
}

// usesFuncIndirectly reports whether a Func may be called with arguments that
// the native path did not see.
func usesFuncIndirectly(p *Program, bound []Binding) bool {
	isFunc := func(n *Node) bool {
		return n.Kind == Name && slices.ContainsFunc(bound, func(b Binding) bool {
			_, ok := b.Value.(*Func)
			return ok && b.Name == n.Op
		})
	}
	uses := 0
	for n := range p.Root.All() {
		if isFunc(n) {
			uses++
		} else if n.Kind == Call && isFunc(n.Kids[0]) && !slices.ContainsFunc(n.Kids[1:], func(arg *Node) bool { return arg.Kind != Literal }) {
			uses--
		}
	}
	return uses > 0
}

type bindings []Binding

func (list bindings) Lookup(name string, _ []string) (value.Value, *origin.Taint, bool) {
	for _, b := range list {
		if b.Name == name {
			return b.Value, b.Taint, true
		}
	}
	return nil, nil, false
}

// Match reports whether a regular expression matches text.
func (r *Realm) Match(ctx context.Context, re *value.Regexp, text string) (bool, error) {
	p, err := Compile("new RegExp(re).test(text)")
	if err != nil {
		return false, err
	}
	v, _, err := r.Eval(ctx, p, bindings{{Name: "re", Value: re}, {Name: "text", Value: text}}, source.Pos{})
	return v == true, err
}
