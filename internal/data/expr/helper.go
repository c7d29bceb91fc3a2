package expr

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/rehearse/rehearse/internal/data/origin"
	"github.com/rehearse/rehearse/internal/data/value"
)

// A helper is a function from the top of an eval block that closes over
// constants alone. It is as good as data: any engine can make it again from its
// source and those constants, so a run that holds one can be forked and merged.
type helper struct {
	code     *helperCode
	captured *captured
}

// helperCode is what is known of a helper before its block runs.
type helperCode struct {
	name    string
	node    *Node    // in the block
	source  string   // of the function
	program *Program // a block that returns the function
	free    []string // the names that it may take from outside
}

// captured holds what the helpers of one block close over, themselves included.
type captured struct{ bindings }

var _ value.Foreign = (*helper)(nil)

func (h *helper) Text() string                   { return h.code.source }
func (h *helper) Data() value.Value              { return value.Undefined{} }
func (h *helper) Truthy() bool                   { return true }
func (h *helper) Same(other value.Foreign) bool  { return other == h }
func (h *helper) Equal(other value.Foreign) bool { return other == h }

// Captured returns the values on which the function's behaviour depends, besides
// its text.
func (h *helper) Captured() (values []value.Value) {
	for _, b := range h.captured.bindings {
		if sibling, ok := b.Value.(*helper); !ok || sibling.captured != h.captured {
			values = append(values, b.Value)
		}
	}
	return values
}

// findHelpers compiles the functions that a block declares. If one can see a
// variable, then none counts as a helper: the block holds state in any case.
func (p *Program) findHelpers(functions map[string]*Node) map[string]*helperCode {
	isConstant := func(name string) bool {
		return functions[name] != nil || slices.ContainsFunc(p.Root.Kids, func(n *Node) bool { return n.Kind == Declaration && n.Op == name })
	}
	helpers := map[string]*helperCode{}
	for name, n := range functions {
		code := &helperCode{name: name, node: n, source: p.Text(n)}
		var err error
		if code.program, err = CompileBlock("return (" + code.source + "\n)"); err != nil || slices.Contains(p.assigned, name) {
			return nil
		}
		for _, use := range code.program.names {
			switch {
			case n.function != nil && slices.Contains(n.function.params, use.Op), slices.Contains(code.free, use.Op):
			case use.Op == "output", use.Op == "eval", use.Op == "arguments":
				return nil
			case p.declared[use.Op] && !isConstant(use.Op) && (slices.Contains(p.exports, use.Op) || !code.program.declared[use.Op]):
				return nil
			default:
				code.free = append(code.free, use.Op)
			}
		}
		helpers[name] = code
	}
	return helpers
}

// capture gives the block's helpers the constants that they use, and the taint
// of those.
func (block *Block) capture(p *Program, env Env) {
	var all *origin.Taint
	for _, name := range p.exports {
		if code := p.helpers[name]; code != nil {
			for _, free := range code.free {
				v, taint, ok := bindings(block.Bindings).Lookup(free, nil)
				if !ok {
					v, taint, ok = env.Lookup(free, nil)
				}
				if ok {
					block.captured.bindings = append(block.captured.bindings, Binding{free, v, taint})
					if p.helpers[free] == nil {
						all = all.With(free, taint)
					}
				}
			}
		}
	}
	for _, list := range [][]Binding{block.Bindings, block.captured.bindings} {
		for i := range list {
			if p.helpers[list[i].Name] != nil {
				list[i].Taint = all
			}
		}
	}
}

// revive makes a helper's function again.
func (js *bridge) revive(h *helper) *goja.Object {
	js.install(h.code.source)
	scope := js.vm.CreateObject(nil)
	function, err := js.run(h.code.program, scope)
	if err != nil {
		panic(err)
	}
	twin := js.pair(h, function.ToObject(js.vm))
	js.define(twin, "name", h.code.name)
	js.revived = append(js.revived, h)
	js.bind(scope, h.captured.bindings) // only now, since it may call itself
	return twin
}

// leftState reports whether a call of a helper has changed anything.
func (js *bridge) leftState(h *helper) bool {
	return len(js.twins[h].Keys()) > 0 || js.changed(h.code.program, h.captured.bindings)
}
