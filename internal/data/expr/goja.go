package expr

import (
	"context"
	"slices"

	"github.com/dop251/goja"

	"github.com/rehearse/rehearse/internal/base/source"
	"github.com/rehearse/rehearse/internal/data/sym"
	"github.com/rehearse/rehearse/internal/data/value"
)

// onGoja runs a program in the realm's engine. What that gives is computed from
// all that the program reads, unless a full walk comes to the same value and so
// can tell which of its pieces are quotes, as it does in a search.
func (r *Realm) onGoja(ctx context.Context, p *Program, env Env, pos source.Pos, bound bindings, read sym.Source) (Block, error) {
	var walked Block
	var finished, leaks bool
	if read != 0 && !r.gojaOnly {
		w := walk{ctx: ctx, realm: r, pos: pos, scope: scope{program: p, env: env}, full: true}
		walked, leaks = w.run(), w.parcelOfProgram().obstacle() != ""
		finished = w.state == going
		w.release()
	}
	if r.js == nil || r.js.abandoned || r.js.stateful && !r.stateful {
		r.js = newBridge(r)
	}
	js, helpers := r.js, &captured{}
	var block Block
	err := js.watch(ctx, r.TimeLimit, func() error {
		return js.evaluate(p, bound, func(js *bridge, run func() (goja.Value, error)) (err error) {
			block, err = js.results(p, helpers, run)
			return err
		})
	})
	if js.abandoned {
		return Block{}, err
	}
	defer js.finish()
	if read |= js.called | r.absorbed; js.byChance {
		read |= sym.Chance
	}
	if r.stateful = js.stateful || r.altered; r.stateful && (leaks || js.called != 0) {
		r.absorbed = read
	}
	js.stateful = r.stateful
	switch {
	case r.Path != nil && (js.byChance || js.refused):
		return Block{}, r.Path.Stop(pos, "JavaScript gets at the clock, a random number or a reply in a way that the search cannot follow; call for it by name")
	case err != nil:
		return Block{}, withSource(err, read)
	}
	block.Output = js.sourced(block.Output, walked.Output, finished, read)
	for i, b := range block.Bindings {
		if h := helperIn(b.Value); h == nil || h.captured != helpers {
			twin, ok := bindings(walked.Bindings).Lookup(b.Name, nil)
			block.Bindings[i].Value = js.sourced(b.Value, twin, ok, read)
		}
	}
	helpers.capture(nil, p, block.Bindings, env)
	return block, nil
}

// sourced returns one of goja's results with its sources.
func (js *bridge) sourced(result, walked sym.Value, reached bool, read sym.Source) sym.Value {
	if v := known(result); !reached || !js.adopt(known(walked), v, false) {
		return sym.Computed(v, sym.Quote(nil, read))
	}
	js.adopt(known(walked), known(result), js.stateful)
	return walked
}

// adopt reports whether the walk's value is the same data as goja's. With pair,
// it makes the objects in it stand for goja's from now on.
func (js *bridge) adopt(walked, result value.Value, pair bool) bool {
	if value.Same(walked, result) {
		return true
	}
	var same bool
	switch result := result.(type) {
	case *value.Array:
		list, ok := walked.(*value.Array)
		same = ok && slices.EqualFunc(list.Items, result.Items, func(a, b value.Value) bool { return js.adopt(a, b, pair) })
	case *value.Object:
		o, ok := walked.(*value.Object)
		same = ok && slices.EqualFunc(o.Keys(), result.Keys(), func(a, b string) bool {
			return a == b && js.adopt(value.At(o, a), value.At(result, b), pair)
		})
	}
	if twin := js.twins[result]; same && pair && twin != nil {
		js.twins[walked], js.originals[twin] = twin, walked
	}
	return same
}

// results runs a program and takes what it gives.
func (js *bridge) results(p *Program, helpers *captured, run func() (goja.Value, error)) (block Block, err error) {
	if !p.block {
		result, err := run()
		if err == nil {
			block.Output = sym.Of(js.export(result))
		}
		return block, err
	}
	var declared []goja.Value
	var output string
	_ = js.scope.Set(exportFunction, func(call goja.FunctionCall) goja.Value {
		block.Bindings = append(block.Bindings, Binding{Name: call.Argument(0).String()})
		declared = append(declared, call.Argument(1))
		return nil
	})
	_ = js.scope.Set("output", func(call goja.FunctionCall) goja.Value {
		output = exportText(call.Argument(0))
		return goja.Undefined()
	})
	returned, err := run()
	if err != nil {
		return block, err
	}
	if output == "" && !goja.IsNull(returned) && !goja.IsUndefined(returned) {
		output = exportText(returned)
	}
	for i, v := range declared {
		if code := p.helpers[block.Bindings[i].Name]; code != nil && len(v.ToObject(js.vm).Keys()) == 0 {
			js.pair(&helper{code, helpers}, v.ToObject(js.vm))
		}
	}
	for i, v := range declared {
		block.Bindings[i].Value = sym.Of(js.export(v))
	}
	block.Output = sym.Of(output)
	return block, nil
}
